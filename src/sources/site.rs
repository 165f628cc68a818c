//! A live cluster: the ways into it, and the connections made so far.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use serde::{Deserialize, Serialize};

use super::api::ServedKinds;
use crate::{
    access::{Api, ApiLogin, ConnectOptions, Connector, KubeconfigFiles, Machine},
    formats::inventory::Connection,
    model::{Release, Requested, Target},
};

/// Where to look. A journal keeps this, so it holds absolute paths and no secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    pub kubeconfig: Option<KubeconfigFiles>,
    pub inventories: Vec<PathBuf>,
    pub masters: Vec<String>,
    /// The name of this machine, if it is the master to start from.
    pub local_master: Option<String>,
    /// Hosts that the API named earlier, for when it is down now.
    pub discovered: BTreeSet<String>,
    /// Why the API is left out, if it is.
    pub without_api: Option<String>,
    pub without_hosts: Option<String>,
    pub without_alerts: bool,
    pub ssh_user: Option<String>,
    pub ssh_key: Option<PathBuf>,
    pub forks: usize,
    pub network: ConnectOptions,
    pub release: Option<Release>,
    pub upgrade_to: Option<Target>,
    #[serde(skip_serializing_if = "Requested::is_nothing")]
    pub requested: Requested,
}

#[derive(Debug, thiserror::Error)]
#[error("this needs the API, and there is no usable kubeconfig; pass --kubeconfig")]
pub struct NoLogin;

pub struct Site {
    pub(super) sources: Sources,
    pub(super) served: ServedKinds,
    connector: Arc<dyn Connector>,
    machines: Mutex<BTreeMap<String, Arc<dyn Machine>>>,
    discovered: Mutex<BTreeSet<String>>,
    api: Mutex<Option<(Arc<dyn Api>, String)>>,
}

/// A panic in another thread is no reason to stop a rollback.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Site {
    pub fn new(sources: Sources, connector: Arc<dyn Connector>) -> Self {
        let discovered = Mutex::new(sources.discovered.clone());
        Self {
            sources,
            served: ServedKinds::default(),
            connector,
            machines: Mutex::default(),
            discovered,
            api: Mutex::default(),
        }
    }

    /// The sources, with what a later run needs to find the same hosts.
    pub fn sources(&self) -> Sources {
        Sources { discovered: lock(&self.discovered).clone(), ..self.sources.clone() }
    }

    /// Each later survey, and the journal, will have it.
    pub fn request(&mut self, requested: Requested) {
        self.sources.requested = requested;
    }

    /// A host that a survey has listed.
    pub fn machine(&self, name: &str) -> Result<Arc<dyn Machine>> {
        let machine = lock(&self.machines).get(name).cloned();
        machine.with_context(|| {
            format!(
                "{name} is not among the hosts that can be reached; is it still in the inventory?"
            )
        })
    }

    /// The machine that ocp-fix runs on, as the user who runs it.
    pub fn own_machine(&self) -> Arc<dyn Machine> {
        self.connector.machine(&Connection {
            local: true,
            sudo: Some(false),
            ..route_to("localhost")
        })
    }

    pub fn api(&self) -> Result<Arc<dyn Api>> {
        let api = lock(&self.api).as_ref().map(|(api, _)| api.clone());
        Ok(api.ok_or(NoLogin)?)
    }

    /// Works on up to `--forks` items at once.
    pub fn in_parallel<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        let threads = self.sources.forks.min(items.len());
        let pool: Option<ThreadPool> = (threads > 1)
            .then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())
            .flatten();
        match pool {
            Some(pool) => {
                pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect())
            }
            None => items.into_iter().map(work).collect(),
        }
    }

    pub(super) fn with_defaults(&self, mut route: Connection) -> Connection {
        route.user = route.user.or_else(|| self.sources.ssh_user.clone());
        route.key_file = route.key_file.or_else(|| self.sources.ssh_key.clone());
        route
    }

    pub(super) fn open(&self, name: &str, route: &Connection) -> Arc<dyn Machine> {
        lock(&self.machines)
            .entry(name.to_owned())
            .or_insert_with(|| self.connector.machine(route))
            .clone()
    }

    pub(super) fn remember(&self, discovered: &str) {
        lock(&self.discovered).insert(discovered.to_owned());
    }

    pub(super) fn switch_login(&self, login: &ApiLogin) -> Result<()> {
        *lock(&self.api) = Some(self.connector.api(login)?);
        Ok(())
    }

    /// The API and its description. `login` is used only until one has worked.
    pub(super) fn open_api(
        &self,
        login: impl FnOnce() -> Result<Option<ApiLogin>>,
    ) -> Result<Option<(Arc<dyn Api>, String)>> {
        let mut api = lock(&self.api);
        if api.is_none() {
            *api = login()?.map(|login| self.connector.api(&login)).transpose()?;
        }
        Ok(api.clone())
    }
}

pub(super) fn route_to(address: &str) -> Connection {
    Connection {
        address: address.to_owned(),
        user: None,
        port: None,
        key_file: None,
        ssh_args: Vec::new(),
        sudo: None,
        local: false,
    }
}
