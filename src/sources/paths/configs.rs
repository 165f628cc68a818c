//! Makes host facts of a `master-config.yaml` or a `node-config.yaml`, with the readers that SSH feeds.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use crate::{
    formats::yaml,
    model::{Fact, Facts, Host, Input, MASTER_CONFIG, NODE_CONFIG, Need, Role, SourceState},
    sources::hosts::{master, node, reader::Reader},
};

pub struct ConfigFile {
    pub name: PathBuf,
    pub role: Role,
    pub text: String,
}

pub fn add_to(
    facts: &mut Facts,
    files: &[ConfigFile],
    needs: &BTreeSet<Need>,
    inputs: &mut [Input],
) {
    if files.is_empty() {
        return;
    }
    for file in files {
        let position = file.host_in(facts, files);
        let host = &mut facts.hosts_mut()[position];
        if let Fact::Unknown(reason) = file.read_into(host, needs) {
            for input in inputs.iter_mut().filter(|it| Path::new(&it.path) == file.name) {
                (input.read, input.failed) = (false, true);
                input.description = reason.replacen(file.path_on_host(), "it", 1);
            }
        }
    }
    if !matches!(facts.sources.hosts, SourceState::Read(_)) {
        facts.sources.hosts = SourceState::Read("only their config files".to_owned());
        facts.has_only_config_files = true;
    }
}

impl ConfigFile {
    fn path_on_host(&self) -> &'static str {
        if self.role == Role::Master { MASTER_CONFIG } else { NODE_CONFIG }
    }

    /// All that the readers ask for besides this file stays not collected.
    fn read_into(&self, host: &mut Host, needs: &BTreeSet<Need>) -> Fact<()> {
        let (reader, name) =
            (Reader::of_file(self.path_on_host(), &self.text), self.name.display());
        host.roles.insert(self.role);
        host.state = SourceState::Read(name.to_string());
        host.given_files.insert(self.path_on_host().to_owned(), name.to_string());
        if self.role == Role::Master {
            master::read(host, needs, &reader);
            host.master_config.status()
        } else {
            node::read(host, &reader);
            host.node_config.status()
        }
    }

    /// The position of the host that the file is from. If nothing tells, a new host has the file's name.
    fn host_in(&self, facts: &mut Facts, files: &[Self]) -> usize {
        let own_name = self.own_name();
        let folders = self.name.parent().into_iter().flatten().rev().filter_map(|it| it.to_str());
        let named = own_name.as_deref().into_iter().chain(folders).find_map(|it| facts.host(it));
        let is_only_one = files.iter().filter(|it| it.role == self.role).count() == 1;
        let only_master = facts.masters().exactly_one().ok();
        let known = named.or(only_master.filter(|_| is_only_one && self.role == Role::Master));
        // What SSH read is fuller, and is not replaced.
        let is_free = |host: &&Host| {
            !host.was_read()
                || !host.given_files.is_empty()
                    && !host.given_files.contains_key(self.path_on_host())
        };
        let position = |host: &Host| facts.hosts().iter().position(|it| it.name == host.name);
        if let Some(position) = known.filter(is_free).and_then(position) {
            return position;
        }
        let name = own_name.filter(|_| self.role == Role::Node && named.is_none());
        let name = name.unwrap_or_else(|| self.name.display().to_string());
        facts.hosts_mut().push(Host { name, ..Host::default() });
        facts.hosts().len() - 1
    }

    fn own_name(&self) -> Option<String> {
        let document = yaml::parse(&self.text).ok()?;
        let keys: [&[&str]; 2] = [&["nodeName"], &["kubernetesMasterConfig", "masterIP"]];
        let name = keys.iter().find_map(|key| document.at(key)?.as_str());
        name.filter(|name| !name.is_empty()).map(str::to_lowercase)
    }
}
