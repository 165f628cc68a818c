//! The options that say what to read, and their defaults.

mod files;
mod fleet;
mod live;
mod logs;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, ensure};
use itertools::Itertools;

pub use self::{fleet::FleetArgs, logs::LogReader};
use super::{ansible, config::Config, options::parse_duration};
use crate::{
    access::Network,
    engine::{Catalog, Selection},
    model::{AnsibleVersion, Facts, Host, Need, Release, Target},
    sources::{Site, Sources, logs::STDIN, paths::Given, saved, snapshot},
};

const DEFAULT_INVENTORY: &str = "/etc/ansible/hosts";
const LIVE_OPTIONS: [&str; 4] = ["kubeconfig", "context", "inventory", "master"];

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
    /// Logs, pastes, inventories, configs, output of oc, snapshots, sosreports or must-gathers: files,
    /// folders, archives, or - for standard input. Alone, they contact nothing and run nothing
    #[arg(value_name = "PATH", conflicts_with = "demo")]
    paths: Vec<PathBuf>,
    /// As in oc [default: $KUBECONFIG, ~/.kube/config, or a master's admin.kubeconfig]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// An Ansible inventory [default: /etc/ansible/hosts, if it has an OSEv3 group]
    #[arg(short, long, value_name = "PATH")]
    inventory: Vec<PathBuf>,
    /// A master to start from, with no inventory [default: this host, if it is one]
    #[arg(long, value_name = "HOST")]
    master: Vec<String>,
    /// Installer output or a journal; - is standard input. Alone, it implies --offline
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    /// A snapshot, a must-gather, an Insights archive, or saved output of `oc get`. Several add up
    #[arg(long, value_name = "PATH", conflicts_with_all = LIVE_OPTIONS)]
    from: Vec<PathBuf>,
    /// The sample snapshot inside ocp-fix
    #[arg(long, conflicts_with_all = LIVE_OPTIONS, conflicts_with = "from")]
    demo: bool,
    /// Use no network at all
    #[arg(long)]
    offline: bool,
    /// Leave the hosts out
    #[arg(long)]
    no_ssh: bool,
    /// Leave the API out
    #[arg(long)]
    no_api: bool,
    /// Leave the alerts of OpenShift 4 out, where its routes cannot be reached
    #[arg(long)]
    no_alerts: bool,
    /// The running release, where nothing reveals it
    #[arg(long, value_name = "X.Y")]
    release: Option<Release>,
    /// Also say whether the cluster can go to this release: X.Y, X.Y.Z or latest
    #[arg(long, value_name = "RELEASE")]
    upgrade_to: Option<Target>,
    /// The Ansible that will run the playbooks [default: this host's, for a live upgrade]
    #[arg(long, value_name = "X.Y.Z", env = "OCP_FIX_ANSIBLE_VERSION")]
    ansible_version: Option<AnsibleVersion>,
    #[command(flatten)]
    ssh: SshArgs,
    /// The options were given for several clusters, and this is one of them.
    #[arg(skip)]
    is_one_of_several: bool,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Connections")]
struct SshArgs {
    /// The user for hosts that the inventory gives none
    #[arg(long, value_name = "USER")]
    ssh_user: Option<String>,
    /// The key for hosts that the inventory gives none
    #[arg(long, value_name = "FILE")]
    ssh_key: Option<PathBuf>,
    /// How many hosts to read at once [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    forks: Option<u16>,
    /// How long to wait for a host or the API to answer [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    connect_timeout: Option<Duration>,
    /// Trust a host key seen for the first time. A changed one is always refused
    #[arg(long)]
    accept_new_host_keys: bool,
}

impl SourceArgs {
    /// One side of a comparison.
    pub fn of_path(path: &Path, upgrade_to: Option<Target>) -> Self {
        Self {
            paths: vec![path.to_owned()],
            upgrade_to,
            is_one_of_several: true,
            ..Self::default()
        }
    }

    pub fn context(&self) -> Option<&str> {
        self.context.as_deref()
    }

    pub fn is_snapshot(&self) -> bool {
        self.demo || !self.from.is_empty()
    }

    pub fn has_paths(&self) -> bool {
        !self.paths.is_empty()
    }

    /// Then no default applies: the files may well come from another cluster than the default one.
    fn has_only_paths(&self) -> bool {
        self.has_paths() && !self.names_a_cluster()
    }

    pub fn target(&self) -> Option<&Target> {
        self.upgrade_to.as_ref()
    }

    /// What the selected checks need for the question that these options ask.
    pub fn needs(&self, catalog: &Catalog, selection: &Selection) -> BTreeSet<Need> {
        match self.upgrade_to {
            Some(_) => catalog.needs_with_verdict(selection),
            None => catalog.needs(selection),
        }
    }

    /// The facts, and the cluster behind them if it is live.
    pub fn read(
        &self,
        catalog: &Catalog,
        needs: &BTreeSet<Need>,
        config: &Config,
    ) -> Result<(Facts, Option<Site>)> {
        let has_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new(STDIN));
        ensure!(
            !(has_stdin(&self.log) && has_stdin(&self.paths)),
            "standard input can be read only once; pass either - or --log -"
        );
        let reader = LogReader::new(catalog, needs);
        let logs: Vec<_> = self.log.iter().unique().map(|it| reader.read_path(it)).try_collect()?;
        let mut given = Given::read(&self.paths, &|name, source| reader.read(name, source))?;
        let (mut facts, site) = self.state(&mut given, needs)?;
        facts
            .add_logs(logs.into_iter().chain(given.logs).unique_by(|it| it.name.clone()).collect());
        facts.inputs.splice(..0, given.inputs);
        if needs.contains(&Need::AnsibleVersion) {
            facts.ansible_version = self.ansible_version(&facts);
        }
        if let Some((running, target)) = facts.release().zip(facts.upgrade_to)
            && target < running
        {
            ensure!(
                self.is_one_of_several,
                "--upgrade-to {target} is older than the running release, {running}"
            );
            facts.aim_at(None);
        }
        facts.sources.config = config.name();
        Ok((facts, site))
    }

    fn state(&self, given: &mut Given, needs: &BTreeSet<Need>) -> Result<(Facts, Option<Site>)> {
        let mut facts = if self.demo {
            snapshot::demo()?
        } else if self.has_only_paths() {
            given.offline_facts(&self.from, needs, self.release, self.upgrade_to.as_ref())?
        } else if self.is_snapshot() {
            saved::load(&self.from, needs)?
        } else {
            let inventories = given.live_inventory(!self.inventory.is_empty())?;
            let site = connect(self.live_sources(inventories)?)?;
            return Ok((site.survey(needs)?, Some(site)));
        };
        facts.stated_release = self.release.or(facts.stated_release);
        facts.aim_at(self.upgrade_to.as_ref());
        Ok((facts, None))
    }

    /// A machine that has the inventory and reaches the hosts is taken for the control host.
    fn ansible_version(&self, facts: &Facts) -> Option<AnsibleVersion> {
        let is_control_host = !self.is_snapshot()
            && !self.has_only_paths()
            && facts.inventory.known().is_some()
            && facts.hosts().iter().any(Host::was_read);
        let known = self.ansible_version.clone().or_else(|| facts.ansible_version.clone());
        known.or_else(|| {
            (self.upgrade_to.is_some() && is_control_host).then(ansible::installed_version)?
        })
    }

    fn names_a_cluster(&self) -> bool {
        !self.inventory.is_empty()
            || !self.master.is_empty()
            || self.kubeconfig.is_some()
            || self.context.is_some()
    }

    /// These options again, for a suggested command.
    pub fn as_typed(&self) -> Vec<String> {
        let path = |path: &PathBuf| path.display().to_string();
        let values = [
            ("-i", self.inventory.iter().map(path).collect_vec()),
            ("--kubeconfig", self.kubeconfig.iter().map(path).collect()),
            ("--context", self.context.iter().cloned().collect()),
            ("--master", self.master.clone()),
            ("--log", self.log.iter().map(path).filter(|path| path != STDIN).collect()),
            ("--from", self.from.iter().map(path).collect()),
            ("--release", self.release.iter().map(Release::to_string).collect()),
            ("--upgrade-to", self.upgrade_to.iter().map(Target::to_string).collect()),
            ("--ansible-version", self.ansible_version.iter().map(ToString::to_string).collect()),
            ("--ssh-user", self.ssh.ssh_user.iter().cloned().collect()),
            ("--ssh-key", self.ssh.ssh_key.iter().map(path).collect()),
        ];
        let flags = [
            ("--demo", self.demo),
            ("--offline", self.offline),
            ("--no-ssh", self.no_ssh),
            ("--no-api", self.no_api),
            ("--no-alerts", self.no_alerts),
        ];
        let values = values.into_iter().flat_map(|(name, values)| {
            values.into_iter().flat_map(move |value| [name.to_owned(), value])
        });
        // Without its `-`, the command would go to the default cluster.
        let paths =
            self.paths.iter().map(path).map(|path| match path.starts_with('-') && path != STDIN {
                true => format!("./{path}"),
                false => path,
            });
        paths
            .chain(values)
            .chain(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.to_owned()))
            .collect()
    }
}

pub fn connect(sources: Sources) -> Result<Site> {
    let network = Network::new(sources.network.clone())?;
    Ok(Site::new(sources, Arc::new(network)))
}
