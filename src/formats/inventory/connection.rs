//! How Ansible would reach each host.

use std::path::PathBuf;

use serde_json::Value;

use super::{
    LoadError,
    config::{Config, expand_home},
    model::{self, Inventory},
    template::{Resolver, Secrets, Viewpoint},
};
use crate::formats::mask;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Connection {
    /// Left as written if it is a template that cannot be resolved, so that no other machine is
    /// reached by mistake.
    pub address: String,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub key_file: Option<PathBuf>,
    /// Ansible's plain, common and extra arguments, split, without those for connection sharing.
    pub ssh_args: Vec<String>,
    /// `ansible_become`.
    pub sudo: Option<bool>,
    pub local: bool,
}

/// Where a setting can come from, highest precedence first.
struct Setting {
    variables: &'static [&'static str],
    environment: &'static str,
    section: &'static str,
    key: &'static str,
}

const USER: Setting = Setting {
    variables: &["ansible_ssh_user", "ansible_user"],
    environment: "ANSIBLE_REMOTE_USER",
    section: "defaults",
    key: "remote_user",
};
const PORT: Setting = Setting {
    variables: &["ansible_ssh_port", "ansible_port"],
    environment: "ANSIBLE_REMOTE_PORT",
    section: "defaults",
    key: "remote_port",
};
const KEY_FILE: Setting = Setting {
    variables: &["ansible_ssh_private_key_file", "ansible_private_key_file"],
    environment: "ANSIBLE_PRIVATE_KEY_FILE",
    section: "defaults",
    key: "private_key_file",
};
const TRANSPORT: Setting = Setting {
    variables: &["ansible_connection"],
    environment: "ANSIBLE_TRANSPORT",
    section: "defaults",
    key: "transport",
};
const BECOME: Setting = Setting {
    variables: &["ansible_become", "ansible_sudo"],
    environment: "ANSIBLE_BECOME",
    section: "privilege_escalation",
    key: "become",
};
const ARGUMENTS: [Setting; 3] = [
    Setting {
        variables: &["ansible_ssh_args"],
        environment: "ANSIBLE_SSH_ARGS",
        section: "ssh_connection",
        key: "ssh_args",
    },
    Setting {
        variables: &["ansible_ssh_common_args"],
        environment: "ANSIBLE_SSH_COMMON_ARGS",
        section: "ssh_connection",
        key: "ssh_common_args",
    },
    Setting {
        variables: &["ansible_ssh_extra_args"],
        environment: "ANSIBLE_SSH_EXTRA_ARGS",
        section: "ssh_connection",
        key: "ssh_extra_args",
    },
];

impl Inventory {
    /// Every host by its inventory name. A variable that cannot be resolved counts as unset.
    pub fn connections(&self) -> Result<Vec<(String, Connection)>, LoadError> {
        self.connections_with(&Config::find()?)
    }

    /// The same, without this machine's `ansible.cfg` and environment.
    pub fn own_connections(&self) -> Result<Vec<(String, Connection)>, LoadError> {
        self.connections_with(&Config::empty())
    }

    pub(super) fn connections_with(
        &self,
        config: &Config,
    ) -> Result<Vec<(String, Connection)>, LoadError> {
        let mut resolver = Resolver::new(self, Secrets::Use);
        let connect = |(index, (name, host)): (usize, (&String, &model::Host))| {
            let view = Viewpoint { host: Some(index), layers: self.host_layers(index) };
            let connection = connection(name, &view, &mut resolver, config).map_err(|reason| {
                let file = host.listings.first().map_or("", |listing| &listing.at.file);
                LoadError::unreadable(file, format!("for host {name:?}, {reason}"))
            })?;
            Ok((name.clone(), connection))
        };
        self.hosts.iter().enumerate().map(connect).collect()
    }
}

fn connection<'a>(
    name: &str,
    view: &Viewpoint<'a>,
    resolver: &mut Resolver<'a>,
    config: &Config,
) -> Result<Connection, String> {
    let defined = |names: &[&str]| {
        let mut definitions = names.iter().filter_map(|name| model::find(&view.layers, name));
        definitions
            .find_map(|(_, definition)| Some(&definition.value).filter(|value| !value.is_null()))
    };
    let address = defined(&["ansible_ssh_host", "ansible_host"]).map(|value| {
        let resolved = resolver.resolve(view, value);
        text(resolved.unwrap_or_else(|| mask::value("ansible_host", value)))
    });
    let mut get = |setting: &Setting| {
        defined(setting.variables)
            .and_then(|value| resolver.resolve(view, value).map(text))
            .or_else(|| config.get(setting.environment, setting.section, setting.key))
            .filter(|value| !value.is_empty())
    };

    let mut ssh_args = Vec::new();
    for setting in &ARGUMENTS {
        let words = shlex::split(&get(setting).unwrap_or_default());
        ssh_args
            .extend(words.ok_or_else(|| format!("{} has an open quote; close it", setting.key))?);
    }
    let port = get(&PORT).map(|port| port.parse()).transpose();
    let is_true = |value: String| {
        ["true", "yes", "on", "1", "y", "t"].contains(&value.to_lowercase().as_str())
    };
    Ok(Connection {
        address: address.filter(|address| !address.is_empty()).unwrap_or_else(|| name.to_owned()),
        user: get(&USER),
        port: port.map_err(
            |_| "the SSH port is not a number up to 65535; correct ansible_port or remote_port",
        )?,
        key_file: get(&KEY_FILE).map(|path| expand_home(&path)),
        ssh_args: without_sharing(ssh_args),
        sudo: get(&BECOME).map(is_true),
        local: get(&TRANSPORT).is_some_and(|plugin| plugin.rsplit('.').next() == Some("local")),
    })
}

fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Removes `ControlMaster` and related options, which would make us share Ansible's connections.
fn without_sharing(arguments: Vec<String>) -> Vec<String> {
    let is_sharing = |option: &str| option.to_ascii_lowercase().starts_with("control");
    let mut arguments = arguments.into_iter().peekable();
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        let is_dropped = match argument.strip_prefix("-o") {
            Some("") => arguments.next_if(|option| is_sharing(option)).is_some(),
            joined => joined.is_some_and(is_sharing),
        };
        if !is_dropped {
            kept.push(argument);
        }
    }
    kept
}
