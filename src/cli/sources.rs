//! The options that say what to read, and their defaults.

use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{ansible, config::Config, options::parse_duration};
use crate::{
    access::{ConnectOptions, KubeconfigFiles, Network},
    diagnose::{Matcher, read_log},
    engine::{Catalog, Selection},
    formats::inventory,
    model::{AnsibleVersion, Facts, Host, LogFacts, MASTER_CONFIG, Need, Release, Target},
    sources::{Site, Sources, logs, saved, snapshot},
};

const DEFAULT_INVENTORY: &str = "/etc/ansible/hosts";
const LIVE_OPTIONS: [&str; 4] = ["kubeconfig", "context", "inventory", "master"];

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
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
}

#[derive(clap::Args)]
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
    pub fn is_snapshot(&self) -> bool {
        self.demo || !self.from.is_empty()
    }

    pub fn has_target(&self) -> bool {
        self.upgrade_to.is_some()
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
        let logs = self.read_logs(catalog, needs)?;
        let (mut facts, site) = if self.is_snapshot() {
            let mut facts =
                if self.demo { snapshot::demo()? } else { saved::load(&self.from, needs)? };
            facts.stated_release = self.release.or(facts.stated_release);
            facts.aim_at(self.upgrade_to.as_ref());
            (facts, None)
        } else {
            let site = connect(self.live_sources()?)?;
            (site.survey(needs)?, Some(site))
        };
        facts.add_logs(logs);
        if needs.contains(&Need::AnsibleVersion) {
            facts.ansible_version = self.ansible_version(&facts);
        }
        if let Some((running, target)) = facts.release().zip(facts.upgrade_to) {
            ensure!(
                target >= running,
                "--upgrade-to {target} is older than the running release, {running}"
            );
        }
        facts.sources.config = config.name();
        Ok((facts, site))
    }

    fn read_logs(&self, catalog: &Catalog, needs: &BTreeSet<Need>) -> Result<Vec<LogFacts>> {
        if self.log.is_empty() {
            return Ok(Vec::new());
        }
        let matcher = Matcher::new(catalog.signatures())?;
        let read = |path: &PathBuf| {
            logs::read(path, |name, source| read_log(logs::text_of(name, source, needs)?, &matcher))
        };
        self.log.iter().unique().map(read).collect()
    }

    /// A machine that has the inventory and reaches the hosts is taken for the control host.
    fn ansible_version(&self, facts: &Facts) -> Option<AnsibleVersion> {
        let is_control_host = !self.is_snapshot()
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

    fn live_sources(&self) -> Result<Sources> {
        // A log may well come from another cluster than the default one.
        if !self.log.is_empty() && !self.names_a_cluster() {
            let reason = "only a log was given; add -i, --kubeconfig or --master";
            return Ok(Sources {
                without_api: Some(reason.to_owned()),
                without_hosts: Some(reason.to_owned()),
                release: self.release,
                upgrade_to: self.upgrade_to.clone(),
                ..Sources::default()
            });
        }
        let left_out = |flag: bool, name: &str| {
            (self.offline || flag)
                .then(|| format!("left out by {}", if flag { name } else { "--offline" }))
        };
        let mut sources = Sources {
            without_api: left_out(self.no_api, "--no-api"),
            without_hosts: left_out(self.no_ssh, "--no-ssh"),
            inventories: self
                .inventory
                .iter()
                .map(|path| existing(path, "the inventory"))
                .try_collect()?,
            masters: self.master.clone(),
            ssh_user: self.ssh.ssh_user.clone(),
            ssh_key: self
                .ssh
                .ssh_key
                .as_deref()
                .map(|path| existing(path, "the SSH key"))
                .transpose()?,
            forks: self.ssh.forks.map_or(50, usize::from),
            network: ConnectOptions {
                connect_timeout_seconds: self
                    .ssh
                    .connect_timeout
                    .map_or(10, |timeout| timeout.as_secs().max(1)),
                accept_new_host_keys: self.ssh.accept_new_host_keys,
            },
            release: self.release,
            upgrade_to: self.upgrade_to.clone(),
            without_alerts: self.no_alerts,
            ..Sources::default()
        };
        if sources.without_api.is_none() {
            sources.kubeconfig = self.kubeconfig_files()?;
        }
        // The default inventory may be another cluster's than one that is named.
        if !self.names_a_cluster() {
            sources.inventories.extend(default_inventory());
        }
        if sources.inventories.is_empty()
            && self.master.is_empty()
            && Path::new(MASTER_CONFIG).exists()
        {
            sources.local_master =
                Some(rustix::system::uname().nodename().to_string_lossy().into_owned());
        }
        let has_a_master = sources.without_hosts.is_none()
            && (!sources.masters.is_empty() || sources.local_master.is_some());
        ensure!(
            sources.kubeconfig.is_some()
                || !sources.inventories.is_empty()
                || has_a_master
                || !self.log.is_empty(),
            "there is nothing to read; pass -i INVENTORY, --kubeconfig FILE, --master HOST or --log FILE, or try --demo"
        );
        Ok(sources)
    }

    fn kubeconfig_paths(&self) -> Result<Vec<PathBuf>> {
        if let Some(path) = &self.kubeconfig {
            return Ok(vec![existing(path, "the kubeconfig")?]);
        }
        let Some(list) = env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) else {
            let default = env::home_dir().map(|home| home.join(".kube/config"));
            return Ok(default.into_iter().filter(|path| path.exists()).collect());
        };
        // As in oc, a list may name files that are not there.
        let paths =
            env::split_paths(&list).filter_map(|path| existing(&path, "").ok()).collect_vec();
        ensure!(
            !paths.is_empty(),
            "KUBECONFIG names {}, which does not exist; correct or unset it",
            list.display()
        );
        Ok(paths)
    }

    fn kubeconfig_files(&self) -> Result<Option<KubeconfigFiles>> {
        let paths = self.kubeconfig_paths()?;
        if paths.is_empty() {
            ensure!(self.context.is_none(), "--context needs a kubeconfig; pass --kubeconfig");
            return Ok(None);
        }
        let mut files = KubeconfigFiles { paths, context: self.context.clone() };
        files.pin_context()?;
        Ok(Some(files))
    }

    /// The files and folders that these options, or their defaults, name.
    pub fn paths(&self) -> Vec<PathBuf> {
        let logs = self.log.iter().map(|path| {
            if path == Path::new(logs::STDIN) { "/dev/stdin".into() } else { path.clone() }
        });
        logs.chain(self.inventory_paths())
            .chain(self.inventory_folders())
            .chain(self.kubeconfig_paths().unwrap_or_default())
            .chain(self.from.iter().chain(&self.ssh.ssh_key).cloned())
            .collect()
    }

    /// The keys, certificates and settings that the kubeconfig and the inventory lead to.
    pub fn referenced_files(&self) -> Vec<PathBuf> {
        let paths = self.kubeconfig_paths().unwrap_or_default();
        let mut files = KubeconfigFiles { paths, context: None }.referenced_files();
        files.extend(inventory::config_file());
        // A pipe can be read only once, and that is for the scan.
        let mut inventories = self.inventory_paths();
        inventories.retain(|path| path.is_file() || path.is_dir());
        let connections = inventory::load(&inventories).and_then(|it| it.connections());
        files.extend(connections.into_iter().flatten().filter_map(|(_, it)| it.key_file));
        files
    }

    /// The folders whose files make up the inventory.
    pub fn inventory_folders(&self) -> Vec<PathBuf> {
        self.inventory_paths().iter().flat_map(|path| inventory::folders(path)).collect()
    }

    fn inventory_paths(&self) -> Vec<PathBuf> {
        if self.names_a_cluster() { self.inventory.clone() } else { vec![DEFAULT_INVENTORY.into()] }
    }

    /// These options again, for a suggested command.
    pub fn as_typed(&self) -> Vec<String> {
        let path = |path: &PathBuf| path.display().to_string();
        let values = [
            ("-i", self.inventory.iter().map(path).collect_vec()),
            ("--kubeconfig", self.kubeconfig.iter().map(path).collect()),
            ("--context", self.context.iter().cloned().collect()),
            ("--master", self.master.clone()),
            ("--log", self.log.iter().map(path).filter(|path| path != logs::STDIN).collect()),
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
        values
            .chain(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.to_owned()))
            .collect()
    }
}

pub fn connect(sources: Sources) -> Result<Site> {
    let network = Network::new(sources.network.clone())?;
    Ok(Site::new(sources, Arc::new(network)))
}

fn existing(path: &Path, what: &str) -> Result<PathBuf> {
    ensure!(path.exists(), "{what} {} does not exist; check the path", path.display());
    std::path::absolute(path).context("the working folder is gone")
}

/// One that does not parse is taken if it mentions the group, so that its error is reported.
fn default_inventory() -> Option<PathBuf> {
    let path = PathBuf::from(DEFAULT_INVENTORY);
    let is_openshift = match inventory::load(std::slice::from_ref(&path)) {
        Ok(inventory) => inventory.facts(&[]).has_group("OSEv3"),
        Err(_) => std::fs::read_to_string(&path).is_ok_and(|text| text.contains("[OSEv3:")),
    };
    is_openshift.then_some(path)
}
