//! The API client, SSH and the local shell. All asynchronous code is in this module.

mod api;
mod client;
mod local;
mod machine;
mod probe;
mod script;
mod ssh;
mod ssh_failure;
mod token;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

#[cfg(test)]
pub use self::script::summary as summary_of;
pub use self::{
    api::{Api, ApiError, Method},
    client::{ApiLogin, ExpiredLogin, KubeconfigFiles},
    machine::{Digest, Machine, Reply, Request},
    probe::Probe,
    ssh::login_command,
};
use crate::formats::inventory::Connection;

/// Makes connections. The fault tests implement it with a cluster in memory.
pub trait Connector: Send + Sync {
    fn machine(&self, connection: &Connection) -> Arc<dyn Machine>;

    /// The API, and a description of it for the report.
    fn api(&self, login: &ApiLogin) -> Result<(Arc<dyn Api>, String)>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConnectOptions {
    pub connect_timeout_seconds: u64,
    pub accept_new_host_keys: bool,
}

impl ConnectOptions {
    fn connect_timeout(&self) -> Duration {
        Duration::from_secs(self.connect_timeout_seconds)
    }
}

pub struct Network {
    runtime: Arc<Runtime>,
    options: ConnectOptions,
}

impl Network {
    pub fn new(options: ConnectOptions) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok(Self {
            runtime: Arc::new(runtime.context("cannot start a thread for the network")?),
            options,
        })
    }
}

impl Connector for Network {
    fn machine(&self, connection: &Connection) -> Arc<dyn Machine> {
        if connection.local {
            Arc::new(local::LocalHost { escalate: connection.sudo != Some(false) })
        } else {
            Arc::new(ssh::SshHost::new(
                connection.clone(),
                self.options.clone(),
                self.runtime.clone(),
            ))
        }
    }

    fn api(&self, login: &ApiLogin) -> Result<(Arc<dyn Api>, String)> {
        let client = client::KubeClient::connect(login, &self.options, self.runtime.clone())?;
        let description = client.description();
        Ok((Arc::new(client), description))
    }
}
