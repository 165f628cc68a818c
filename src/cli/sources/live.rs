//! The ways into a live cluster, from the options and their defaults.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{DEFAULT_INVENTORY, SourceArgs};
use crate::{
    access::{ConnectOptions, KubeconfigFiles},
    formats::inventory,
    model::MASTER_CONFIG,
    sources::Sources,
};

impl SourceArgs {
    /// `given` is the inventory among the PATH arguments.
    pub(super) fn live_sources(&self, given: Vec<PathBuf>) -> Result<Sources> {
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
                .chain(given.into_iter().map(Ok))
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
            && !self.is_one_of_several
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
            "there is nothing to read; pass a PATH, -i INVENTORY, --kubeconfig FILE, --master HOST or --log FILE, or try --demo"
        );
        Ok(sources)
    }

    pub(super) fn kubeconfig_paths(&self) -> Result<Vec<PathBuf>> {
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
        // A fleet has its contexts from the file, and reading that again for each takes long.
        if !self.is_one_of_several {
            files.pin_context()?;
        }
        Ok(Some(files))
    }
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
