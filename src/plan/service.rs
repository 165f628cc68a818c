use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::ObjectRef;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Unit(String),
    /// A kubelet's unit, which has not started until its request is approved, so nothing waits for it.
    Bootstrapping(String),
    /// A component that `master-restart` knows. Only a running kubelet starts it again.
    StaticPod(String),
    /// A controller's pod, which is deleted and comes back under another name.
    Pod(ObjectRef),
    /// An API server, which is restarted only while others serve.
    Api {
        runs_as: Box<Service>,
        own: Endpoint,
        peers: Vec<Endpoint>,
    },
}

/// A master's API as the master itself reaches it, with no load balancer in between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub host: String,
    pub address: String,
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit(name) | Self::Bootstrapping(name) => write!(f, "{name}"),
            Self::StaticPod(component) => write!(f, "the {component} static pod"),
            Self::Pod(pod) => write!(f, "{pod}"),
            Self::Api { runs_as, .. } => write!(f, "{runs_as}"),
        }
    }
}
