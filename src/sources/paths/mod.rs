//! Reads the PATH arguments, and works out from the content what each file is.
//!
//! `walk` opens folders and archives, and `file` reads one file as what `sniff` takes it for.
//! `inventory` and `configs` turn the texts that were kept into facts. Nothing here runs a program,
//! uses the network, or opens a file that another file names.

mod bundles;
mod configs;
mod file;
pub(super) mod inventory;
mod item;
mod limits;
mod sniff;
mod sosreports;
mod walk;

use std::{
    collections::BTreeSet,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use self::{
    configs::ConfigFile,
    inventory::InventoryFiles,
    item::{Content, Item},
    limits::Limits,
};
use super::{
    api::match_node_groups,
    hosts::roster::match_nodes,
    oc_output::OcOutput,
    saved::{self, Saved},
    sosreport::{self, Sosreport},
};
use crate::{
    formats::trace,
    model::{Facts, Host, Input, InputKind, LogFacts, Need, Release, SourceState, Target},
};

const OFFLINE: &str = "only files were given; add -i, --kubeconfig or --master";

/// Takes the name and the bytes of a log or a paste.
pub type ReadLog<'a> = &'a dyn Fn(&str, &mut dyn Read) -> Result<LogFacts>;

/// All that the paths hold.
#[derive(Default)]
pub struct Given {
    pub inputs: Vec<Input>,
    pub logs: Vec<LogFacts>,
    saved: Vec<Saved>,
    inventory: InventoryFiles,
    configs: Vec<ConfigFile>,
    sosreports: Vec<Sosreport>,
}

impl Given {
    pub fn read(paths: &[PathBuf], read_log: ReadLog) -> Result<Self> {
        let (mut given, limits) = (Self::default(), Limits::default());
        for path in paths.iter().unique() {
            let read = || walk::read(path, read_log, &limits);
            let what = format_args!("read {}", path.display());
            let items = trace::timed(what, read, trace::ok_or_failed)
                .with_context(|| format!("cannot read {}", path.display()))?;
            given.add(path, items);
            Limits::check_count(given.inputs.len())?;
        }
        Ok(given)
    }

    /// Adds a cluster that has these objects and no others.
    pub fn add_examples(&mut self, objects: &[serde_json::Value]) -> Result<()> {
        self.saved.push(Saved::bundle(Path::new("the case"), OcOutput::of_examples(objects)?));
        Ok(())
    }

    fn add(&mut self, path: &Path, mut items: Vec<Item>) {
        if items.is_empty() {
            items.push(Item::unread(path, InputKind::Other, "it holds no files"));
        }
        let is_understood = items.iter().any(|item| item.input.read);
        for Item { name, mut input, content, faults } in items {
            self.logs.extend(faults);
            input.failed |= !is_understood;
            self.inputs.push(input);
            match content {
                Content::Nothing => {}
                Content::Log(log) => self.logs.push(log),
                Content::Saved(saved) => self.saved.push(saved),
                Content::Sosreport(unpacked) => {
                    self.logs.extend(unpacked.logs);
                    self.saved.extend(unpacked.saved);
                    self.sosreports.push(unpacked.report);
                }
                Content::Inventory(text) => self.inventory.add_source(path, &name, text),
                Content::Variables(text) => self.inventory.add_variables(path, &name, text),
                Content::Config(role, text) => self.configs.push(ConfigFile { name, role, text }),
            }
        }
    }

    /// The facts of these paths and of those of `--from`, without the logs.
    pub fn offline_facts(
        &mut self,
        from: &[PathBuf],
        needs: &BTreeSet<Need>,
        release: Option<Release>,
        target: Option<&Target>,
    ) -> Result<Facts> {
        let mut saved = std::mem::take(&mut self.saved);
        saved.extend(saved::open_all(from)?);
        let of_hosts =
            self.configs.iter().map(|it| &it.name).chain(self.sosreports.iter().map(|it| &it.name));
        let of_3 = of_hosts.map(PathBuf::as_path).next().or(self.inventory.of_openshift_3());
        let is_dated = saved.iter().any(|it| it.kind() != InputKind::OcOutput);
        let major = of_3.map(|_| 3).or(release.map(Release::major));
        let mut facts =
            if saved.is_empty() { nothing() } else { saved::add_up(saved, needs, major)? };
        if let Some(name) = of_3.filter(|_| facts.cluster.is_openshift_4) {
            bail!(
                "{} is of OpenShift 3, and {} of OpenShift 4; scan each by itself",
                name.display(),
                facts.sources.snapshot.unwrap_or_default()
            );
        }

        // Hosts that only stand for nodes are listed again below, once the named ones are known.
        let has_only_nodes = !facts.cluster.is_openshift_4
            && facts.inventory.known().is_none()
            && facts.sources.hosts.is_left_out();
        if has_only_nodes {
            facts.hosts_mut().clear();
        }
        self.inventory.add_to(&mut facts, needs, &mut self.inputs)?;
        let sosreports = sosreport::add_hosts(&mut facts, &self.sosreports, needs)?;
        if let Some(latest) = self.sosreports.iter().filter_map(Sosreport::clock).max() {
            facts.collected_at = if is_dated { latest.max(facts.collected_at) } else { latest };
        }
        configs::add_to(&mut facts, &self.configs, needs, &mut self.inputs);
        if has_only_nodes || !sosreports.is_empty() {
            let nodes = match_nodes(&mut facts).into_iter().map(|it| left_out(it.host));
            facts.hosts_mut().extend(nodes);
            match_node_groups(&mut facts);
        }
        facts.stated_release = release.or(facts.stated_release);
        facts.aim_at(target);
        sosreport::look_closer(&mut facts, &sosreports, needs)?;
        Ok(facts)
    }

    /// Beside a live cluster, a path may add logs and name the inventory. Returns that inventory.
    pub fn live_inventory(&mut self, has_another: bool) -> Result<Vec<PathBuf>> {
        use InputKind::{Inventory, Log, Variables};
        let mut read = self.inputs.iter().filter(|it| it.read);
        if let Some(Input { path, description, .. }) =
            read.clone().find(|it| !matches!(it.kind, Log | Inventory | Variables))
        {
            bail!(
                "{path} cannot be added to a live cluster, because it is {description}; leave out -i, --kubeconfig, --context and --master, and pass any inventory as a PATH"
            );
        }
        if let Some(Input { path, .. }) = read.find(|it| it.kind != Log) {
            ensure!(
                !has_another,
                "{path} belongs to an inventory, and -i names one too; pass both with -i, or leave one out"
            );
        }
        self.inventory.named_paths(&self.inputs)
    }
}

pub(super) fn nothing() -> Facts {
    let mut facts = Facts::default();
    facts.collected_at = Timestamp::now();
    facts.sources.api = SourceState::LeftOut(OFFLINE.to_owned());
    facts.sources.hosts = SourceState::LeftOut(OFFLINE.to_owned());
    facts.sources.inventory = SourceState::LeftOut("none was given (-i)".to_owned());
    facts
}

fn left_out(host: Host) -> Host {
    Host { state: SourceState::LeftOut(OFFLINE.to_owned()), ..host }
}
