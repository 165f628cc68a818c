//! The DaemonSets of OpenShift 3 that checks look at. Their scripts and environments are not kept.

use k8s_openapi::api::{
    apps::v1 as apps,
    core::v1::{Taint, Toleration},
};
use serde::{Deserialize, Serialize};

use crate::model::{
    CONFIG_HASH_ANNOTATION, Kind, Labels, Namespace, Node, ObjectRef, Pod, PullSecret, Query,
    RawObject, Resource, Scope,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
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
        DaemonSet::named_in(self.namespace(), name)
    }

    pub fn namespace_object(self) -> ObjectRef {
        Namespace::named(self.namespace())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DaemonSet {
    pub namespace: String,
    pub pod_labels: Labels,
    pub node_selector: Labels,
    pub tolerations: Vec<Toleration>,
    pub has_blank_image: bool,
    pub pull_secrets: Vec<String>,
    pub config_hash: ConfigHash,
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

impl DaemonSet {
    pub fn pod_scope(&self) -> Scope {
        Scope::namespace(&self.namespace).with_labels(&self.pod_labels)
    }

    /// A taint that keeps its pod off the node. The controller itself tolerates the node's conditions.
    pub fn blocking_taint<'a>(&self, node: &'a Node) -> Option<&'a Taint> {
        let is_condition = |taint: &Taint| {
            ["node.kubernetes.io/", "node.alpha.kubernetes.io/"]
                .iter()
                .any(|prefix| taint.key.starts_with(prefix))
        };
        node.blocking_taints().find(|taint| {
            !is_condition(taint) && !self.tolerations.iter().any(|it| tolerates(it, taint))
        })
    }
}

fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let Toleration { key, operator, value, effect, .. } = toleration;
    let [key, operator, value, effect, tainted_value] =
        [key, operator, value, effect, &taint.value].map(|it| it.as_deref().unwrap_or_default());
    (effect.is_empty() || effect == taint.effect)
        && (key.is_empty() || key == taint.key)
        && (operator == "Exists" || value == tainted_value)
}

impl Kind for DaemonSet {
    /// Every release of OpenShift 3 serves DaemonSets under this group.
    const RESOURCE: Resource = Resource {
        group: "extensions",
        versions: &["v1beta1"],
        ..Resource::built_in::<apps::DaemonSet>()
    };
    const MAJOR: Option<u16> = Some(3);

    type Raw = RawObject<apps::DaemonSetSpec>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let template = raw.spec.unwrap_or_default().template;
        let spec = template.spec.unwrap_or_default();
        let mentions = |word: &str| {
            let mut words =
                spec.containers.iter().flat_map(|it| it.command.iter().chain(&it.args)).flatten();
            words.any(|text| text.contains(word))
        };
        let mut images = spec.containers.iter().map(|it| it.image.as_deref().unwrap_or_default());
        Some(Self {
            namespace: object.namespace?,
            config_hash: match (mentions(CONFIG_HASH_ANNOTATION), mentions("configs.tar")) {
                (false, _) => ConfigHash::Nothing,
                (true, false) => ConfigHash::OfNodeConfig,
                (true, true) => ConfigHash::OfArchive,
            },
            has_blank_image: images.any(|image| image.trim().is_empty()),
            pull_secrets: spec.image_pull_secrets.into_iter().flatten().map(|it| it.name).collect(),
            pod_labels: template.metadata.and_then(|it| it.labels).unwrap_or_default(),
            node_selector: spec.node_selector.unwrap_or_default(),
            tolerations: spec.tolerations.unwrap_or_default(),
        })
    }

    /// A check names each one that it needs, as a [`Daemon`].
    fn scopes() -> Vec<Scope> {
        Vec::new()
    }

    fn references(&self) -> Vec<Query> {
        let secret = |name: &String| {
            PullSecret::query(Scope::object(&PullSecret::named_in(&self.namespace, name)))
        };
        let namespace = Namespace::query(Scope::object(&Namespace::named(&self.namespace)));
        self.pull_secrets
            .iter()
            .map(secret)
            .chain([namespace, Pod::query(self.pod_scope())])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taint_blocks_a_pod_unless_it_is_tolerated_or_only_a_preference() {
        let node = |key: &str, effect: &str| Node {
            taints: vec![Taint {
                key: key.into(),
                value: Some("v".into()),
                effect: effect.into(),
                time_added: None,
            }],
            ..Node::default()
        };
        let set = |key: &str, operator: &str, value: &str| DaemonSet {
            tolerations: vec![Toleration {
                key: Some(key.into()),
                operator: Some(operator.into()),
                value: Some(value.into()),
                ..Toleration::default()
            }],
            ..DaemonSet::default()
        };
        let tainted = node("k", "NoSchedule");
        for blocked in [DaemonSet::default(), set("other", "Exists", ""), set("k", "Equal", "w")] {
            assert!(blocked.blocking_taint(&tainted).is_some());
        }
        for tolerant in [set("", "Exists", ""), set("k", "Exists", ""), set("k", "", "v")] {
            assert!(tolerant.blocking_taint(&tainted).is_none());
        }
        for harmless in
            [node("k", "PreferNoSchedule"), node("node.kubernetes.io/not-ready", "NoExecute")]
        {
            assert!(DaemonSet::default().blocking_taint(&harmless).is_none());
        }
    }
}
