//! A sosreport: one host's files, the output of commands there, and its journals.
//!
//! The readers that SSH feeds ask it the same questions. It answers those that it can.

mod answers;
mod contents;
mod journal;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use itertools::Itertools;

pub use self::{
    contents::{Use, root_of, use_of},
    journal::Journal,
};
use super::hosts::{
    read::read_host,
    reader::read_in_batches,
    system::{due_probes, probe},
};
use crate::{
    formats::env_file,
    model::{ETCD_CONFIG_PATH, Facts, Host, Need, Role, SourceState},
};

/// The files that checks have a use for. It holds no private key and no token.
#[derive(Default)]
pub struct Sosreport {
    pub name: PathBuf,
    /// By their path below the top folder, with a `/` before it. `None` for a link.
    files: BTreeMap<String, Option<String>>,
    pub journals: Vec<Journal>,
}

impl Sosreport {
    pub fn new(name: PathBuf) -> Self {
        Self { name, ..Self::default() }
    }

    /// `text` is `None` for a link, which is never followed.
    pub fn add(&mut self, path: &Path, text: Option<&str>) {
        let path = format!("/{}", path.display());
        let text = text.map(|text| contents::without_secrets(&path, text));
        self.files.insert(path, text);
    }

    /// The name of its host. Every run of sos records it, unless the user has left that plugin out.
    pub fn hostname(&self) -> Option<&str> {
        let places = ["/sos_commands/*/hostname_-f", "/sos_commands/*/hostname", "/etc/hostname"];
        let mut names = places.into_iter().filter_map(|it| self.first(it)).map(str::trim);
        names.find(|name| !name.is_empty() && !name.contains(char::is_whitespace))
    }

    /// Each journal's name, and its lines that tell of the present.
    pub fn recent_logs(&self) -> impl Iterator<Item = (String, impl Read)> {
        let (host, now) = (self.hostname().unwrap_or_default(), self.time_in("date"));
        let recent = self.journals.iter().filter_map(move |it| Some((&it.label, it.recent(now)?)));
        // sos saves the system's log both as a file and from the journal.
        let is_of_system =
            |label: &str| label.contains("messages") || label.starts_with("journalctl");
        let recent = recent.unique_by(move |(label, _)| (!is_of_system(label)).then_some(*label));
        recent.map(move |(label, lines)| (format!("{host}:journal/{label}"), lines))
    }

    /// The position of its host, which is new unless the inventory lists it.
    fn add_to(&self, facts: &mut Facts, needs: &BTreeSet<Need>) -> Result<usize> {
        let name = self.hostname().context("it does not have its host's name")?.to_lowercase();
        let short = name
            .split('.')
            .next()
            .and_then(|it| facts.host(it))
            .filter(|it| !it.name.contains('.'));
        let listed = facts.host(&name).or(short).map(|host| host.name.clone());
        let position = facts.hosts().iter().position(|it| Some(&it.name) == listed.as_ref());
        let position = position.unwrap_or_else(|| {
            facts.hosts_mut().push(Host { name, ..Host::default() });
            facts.hosts().len() - 1
        });
        let Host { name, aliases, roles, inventory_name, .. } = facts.hosts()[position].clone();
        let mut listed = Host {
            name,
            aliases,
            roles,
            inventory_name,
            is_from_sosreport: true,
            ..Host::default()
        };
        // The package's own etcd.conf, which every master has, names no members.
        if self
            .first(ETCD_CONFIG_PATH)
            .is_some_and(|it| env_file::get(it, "ETCD_INITIAL_CLUSTER").is_some())
        {
            listed.roles.insert(Role::Etcd);
        }
        let host = read_in_batches(self, |reader| read_host(&listed, needs, reader))?;
        facts.hosts_mut()[position] =
            Host { state: SourceState::Read(self.name.display().to_string()), ..host };
        Ok(position)
    }
}

/// Where a host has several, the latest counts. Returns each with the position of its host.
pub fn add_hosts<'a>(
    facts: &mut Facts,
    reports: &'a [Sosreport],
    needs: &BTreeSet<Need>,
) -> Result<BTreeMap<usize, &'a Sosreport>> {
    let mut read = BTreeMap::new();
    for report in reports.iter().sorted_by_key(|it| it.clock()) {
        let position = report.add_to(facts, needs);
        read.insert(
            position.with_context(|| format!("cannot read {}", report.name.display()))?,
            report,
        );
    }
    if !read.is_empty() {
        facts.sources.hosts = SourceState::Read(format!("{} read from sosreports", read.len()));
        facts.has_only_config_files = facts.inventory.known().is_none();
    }
    Ok(read)
}

/// What a live scan asks in its second visit, once all other facts are known.
pub fn look_closer(
    facts: &mut Facts,
    reports: &BTreeMap<usize, &Sosreport>,
    needs: &BTreeSet<Need>,
) -> Result<()> {
    for (&position, &report) in reports {
        let host = &facts.hosts()[position];
        let due = due_probes(needs, facts)(host);
        let system = read_in_batches(report, |reader| probe(facts, host, &due, reader))?;
        facts.hosts_mut()[position].system = system;
    }
    Ok(())
}
