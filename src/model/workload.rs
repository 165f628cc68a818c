//! The DaemonSets that checks look at, and where their pods can run.

use std::{collections::BTreeMap, fmt};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Facts, Labels, Node, ObjectRef};

pub const NAMESPACE_SELECTOR: &str = "openshift.io/node-selector";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Daemon {
    Calico,
    ProxyAndDns,
    Sync,
    DockerGc,
    Sdn,
    ServiceCatalog,
}

impl Daemon {
    pub fn namespace(self) -> &'static str {
        match self {
            Self::Calico => "kube-system",
            Self::ProxyAndDns => "kube-proxy-and-dns",
            Self::Sync => "openshift-node",
            Self::DockerGc => "default",
            Self::Sdn => "openshift-sdn",
            Self::ServiceCatalog => "kube-service-catalog",
        }
    }

    pub fn object(self) -> ObjectRef {
        let name = match self {
            Self::Calico => "calico-node",
            Self::ProxyAndDns => "proxy-and-dns",
            Self::Sync => "sync",
            Self::DockerGc => "dockergc",
            Self::Sdn => "sdn",
            Self::ServiceCatalog => "apiserver",
        };
        ObjectRef::new("extensions/v1beta1", "daemonset", Some(self.namespace()), name)
    }

    pub fn namespace_object(self) -> ObjectRef {
        ObjectRef::new("v1", "namespace", None, self.namespace())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DaemonSet {
    pub pod_labels: Labels,
    pub node_selector: Labels,
    pub tolerations: Vec<Toleration>,
    pub has_blank_image: bool,
    pub pull_secrets: Vec<String>,
    /// Those of `pull_secrets` that the API says do not exist.
    pub missing_pull_secrets: Vec<String>,
    /// The namespace's own node selector. Without one, the masters' default applies.
    pub namespace_selector: Option<String>,
    pub config_hash: ConfigHash,
    /// By node. Where there are several, the one that is furthest along.
    pub pods: BTreeMap<String, Pod>,
}

/// What a DaemonSet's script writes into the md5 annotation of its node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConfigHash {
    #[default]
    Nothing,
    OfNodeConfig,
    /// Installers 3.11.116 to 3.11.133 hash a tar file, which cannot be predicted.
    OfArchive,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub name: String,
    pub created_at: Timestamp,
    pub state: PodState,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PodState {
    #[default]
    Starting,
    CannotPull,
    Crashing,
    Running {
        since: Timestamp,
        ready: bool,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Toleration {
    pub key: String,
    pub operator: String,
    pub value: String,
    pub effect: String,
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && (self.operator == "Exists" || self.value == taint.value)
    }
}

impl fmt::Display for PodState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Starting => "is starting, or pulling its image",
            Self::CannotPull => "cannot pull its image",
            Self::Crashing => "keeps crashing",
            Self::Running { ready: false, .. } => "is running, and not ready",
            Self::Running { ready: true, .. } => "is running",
        })
    }
}

impl Pod {
    pub fn is_ready(&self) -> bool {
        matches!(self.state, PodState::Running { ready: true, .. })
    }
}

impl DaemonSet {
    /// A taint that keeps its pod off the node. The controller itself tolerates the node's conditions.
    pub fn barring_taint<'a>(&self, node: &'a Node) -> Option<&'a Taint> {
        let is_condition = |taint: &Taint| {
            ["node.kubernetes.io/", "node.alpha.kubernetes.io/"]
                .iter()
                .any(|prefix| taint.key.starts_with(prefix))
        };
        node.barring_taints().find(|taint| {
            !is_condition(taint)
                && !self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
        })
    }
}

/// Reads `a=b,c=d`, as project selectors and `node-labels` are written.
pub fn parse_labels(text: &str) -> Labels {
    let pairs = text.split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned())).collect()
}

pub fn format_labels(labels: &Labels) -> String {
    labels.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")
}

pub fn selects(selector: &Labels, labels: &Labels) -> bool {
    selector.iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// The node selector that a namespace adds to all of its pods.
pub struct ProjectSelector {
    pub labels: Labels,
    /// It is the installer's default, since no master was read to tell.
    pub is_assumed: bool,
    pub description: String,
}

impl Facts {
    pub fn daemon(&self, daemon: Daemon) -> Option<&DaemonSet> {
        self.cluster.daemons.get(&daemon)?.known()
    }

    pub fn project_selector(&self, set: &DaemonSet) -> ProjectSelector {
        let default = self
            .masters()
            .find_map(|master| Some(master.master_config.known()?.default_node_selector.as_str()));
        let (text, origin) = match (set.namespace_selector.as_deref(), default) {
            (Some(own), _) => (own, format!("{NAMESPACE_SELECTOR} is")),
            (None, Some(default)) => {
                (default, format!("no {NAMESPACE_SELECTOR}, and the masters' default is"))
            }
            (None, None) => (
                "node-role.kubernetes.io/compute=true",
                format!("no {NAMESPACE_SELECTOR}, and the installer's default is"),
            ),
        };
        ProjectSelector {
            labels: parse_labels(text),
            is_assumed: set.namespace_selector.is_none() && default.is_none(),
            description: format!("{origin} {text}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taint_bars_a_pod_unless_it_is_tolerated_or_only_a_preference() {
        let node = |key: &str, effect: &str| Node {
            taints: vec![Taint { key: key.into(), value: "v".into(), effect: effect.into() }],
            ..Node::default()
        };
        let set = |key: &str, operator: &str, value: &str| DaemonSet {
            tolerations: vec![Toleration {
                key: key.into(),
                operator: operator.into(),
                value: value.into(),
                effect: String::new(),
            }],
            ..DaemonSet::default()
        };
        let tainted = node("k", "NoSchedule");
        for barred in [DaemonSet::default(), set("other", "Exists", ""), set("k", "Equal", "w")] {
            assert!(barred.barring_taint(&tainted).is_some());
        }
        for tolerant in [set("", "Exists", ""), set("k", "Exists", ""), set("k", "", "v")] {
            assert!(tolerant.barring_taint(&tainted).is_none());
        }
        for harmless in
            [node("k", "PreferNoSchedule"), node("node.kubernetes.io/not-ready", "NoExecute")]
        {
            assert!(DaemonSet::default().barring_taint(&harmless).is_none());
        }
    }
}
