use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Endpoint, FileRef, ObjectField};
use crate::model::Labels;

/// A sign that a service works.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    ApiHealthy(Endpoint),
    /// Each node is Ready, by a report newer than the one it had when the wait began.
    Heartbeats(Vec<String>),
    /// Gives these nodes a short while to turn Ready, and goes on either way.
    ChanceToReturn(Vec<String>),
    PodReady {
        namespace: String,
        labels: Labels,
        node: String,
    },
    /// As many other pods with these labels as there were `old` ones are ready.
    PodsReplaced {
        namespace: String,
        labels: Labels,
        old: Vec<String>,
    },
    /// The node has the md5 annotation. Where that is predictable, it is this group's, or any group's if none is given.
    ConfigSynced {
        node: String,
        is_predictable: bool,
        group: Option<String>,
        name_override: Option<String>,
    },
    FileHas {
        file: FileRef,
        text: String,
    },
    /// A controller has given the field a value other than zero, false or the empty text.
    Reported(ObjectField),
    /// The host can open a TCP connection.
    Connects {
        host: String,
        address: String,
        port: u16,
    },
}

impl Condition {
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::ChanceToReturn(_))
    }

    /// Whether it must also be met once the task has been put back.
    pub fn held_before(&self) -> bool {
        matches!(self, Self::ApiHealthy(_))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiHealthy(_) => write!(f, "its API reports healthy"),
            Self::PodReady { namespace, node, .. } => {
                write!(f, "the {namespace} pod on {node} is ready")
            }
            Self::PodsReplaced { namespace, .. } => write!(f, "the new {namespace} pods are ready"),
            Self::ConfigSynced { node, .. } => write!(f, "the sync pod has annotated {node}"),
            Self::FileHas { file, text } => write!(f, "{} has {text:?}", file.path),
            Self::Reported(field) => write!(f, "{field} is set"),
            Self::Connects { address, port, .. } => write!(f, "it reaches {address}:{port}"),
            Self::Heartbeats(nodes) => match &nodes[..] {
                [node] => write!(f, "{node} reports Ready afresh"),
                all => write!(f, "{} nodes report Ready afresh", all.len()),
            },
            Self::ChanceToReturn(_) => {
                write!(f, "the locked-out nodes have had a chance to return")
            }
        }
    }
}
