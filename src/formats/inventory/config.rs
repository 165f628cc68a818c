//! The settings of `ansible.cfg`, and the environment variables that override them.

use std::collections::HashMap;
use std::env;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use configparser::ini::Ini;

use super::{LoadError, load::read_text};

pub struct Config {
    file: Ini,
    environment: HashMap<String, String>,
}

impl Config {
    pub fn find() -> Result<Self, LoadError> {
        let environment = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let path = config_file();
        let text = path.as_deref().map(read_text).transpose()?;
        Self::parse(text.unwrap_or_default(), environment).map_err(|reason| {
            let reason = format!("{reason}; correct it, or point ANSIBLE_CONFIG at another file");
            LoadError::unreadable(path.unwrap_or_default(), reason)
        })
    }

    pub fn empty() -> Self {
        Self { file: Ini::new(), environment: HashMap::new() }
    }

    pub fn parse(text: String, environment: HashMap<String, String>) -> Result<Self, String> {
        let mut file = Ini::new();
        file.set_multiline(true);
        file.set_inline_comment_symbols(Some(&[';']));
        file.read(text)?;
        Ok(Self { file, environment })
    }

    pub fn get(&self, variable: &str, section: &str, key: &str) -> Option<String> {
        let value = self.environment.get(variable).cloned();
        value.or_else(|| self.file.get(section, key))
    }
}

/// The `ansible.cfg` that Ansible would read.
pub fn config_file() -> Option<PathBuf> {
    candidates().find(|path| File::open(path).is_ok())
}

/// Ansible ignores `ansible.cfg` in a working directory that anyone can write to.
fn candidates() -> impl Iterator<Item = PathBuf> {
    let named = env::var("ANSIBLE_CONFIG").ok().map(|path| expand_home(&path));
    let named = named.map(|path| if path.is_dir() { path.join("ansible.cfg") } else { path });
    let is_private = fs::metadata(".").is_ok_and(|about| about.permissions().mode() & 0o002 == 0);
    let local = is_private.then(|| "ansible.cfg".into());
    let usual = ["~/.ansible.cfg", "/etc/ansible/ansible.cfg"].map(expand_home);
    named.into_iter().chain(local).chain(usual)
}

pub fn expand_home(path: &str) -> PathBuf {
    let below_home = path.strip_prefix("~/").or_else(|| path.strip_prefix("$HOME/"));
    match (below_home, env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
