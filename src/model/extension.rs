//! What the API server hands on to a Service: aggregated APIs and admission webhooks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ObjectRef;

/// An APIService with a Service, whose `Available` condition is false.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnavailableApi {
    pub object: ObjectRef,
    pub since: Timestamp,
    pub reason: String,
    pub service: ObjectRef,
    pub backend: Backend,
}

/// A validating or mutating webhook configuration.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WebhookSet {
    pub object: ObjectRef,
    /// Those that call a Service, and refuse the request if it does not answer.
    pub strict_hooks: Vec<Webhook>,
    /// What a fix wrote on it when it set a hook aside.
    pub reminder: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Webhook {
    pub name: String,
    pub service: ObjectRef,
    pub backend: Backend,
}

/// What is behind the name of a Service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// It has a ready endpoint, or is an alias for something outside the cluster.
    #[default]
    Serving,
    Unready {
        since: Timestamp,
    },
    Gone,
    /// A must-gather lacks its namespace.
    Unseen,
}

impl Backend {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Serving => "has ready endpoints",
            Self::Unready { .. } => "has no ready endpoint",
            Self::Gone => "does not exist",
            Self::Unseen => "was not gathered",
        }
    }
}
