//! The ConfigMaps with the `node-config.yaml` of a group of nodes. Their text is not kept.

use k8s_openapi::api::core::v1::ConfigMap;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use crate::{
    formats::yaml,
    model::{
        Cx, Daemon, Kind, Labels, Node, ObjectRef, Resource, Runtime, Scope, Unknown, parse_labels,
    },
};

pub const NODE_GROUP_KEY: &str = "node-config.yaml";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeGroup {
    pub name: String,
    /// Why a kubelet could not start from it. The fields below then mean nothing.
    pub problem: Option<String>,
    pub runtime: Runtime,
    pub labels: Labels,
    pub has_cluster_cidr: bool,
    /// Of its text. It buffers the end of that text, so a snapshot does not keep it.
    #[serde(skip)]
    hash: Option<Md5>,
}

impl NodeGroup {
    pub fn object(name: &str) -> ObjectRef {
        Self::named_in(Daemon::Sync.namespace(), name)
    }

    /// Whether the node's md5 annotation is that of this group's text. On a host that overrides
    /// its name, the sync pod appends a `nodeName` line before it hashes.
    pub fn is_synced_on(&self, node: &Node, name_override: Option<&str>) -> bool {
        let Some((hash, annotation)) = self.hash.as_ref().zip(node.config_hash.as_ref()) else {
            return false;
        };
        let endings =
            [String::new(), format!("nodeName: {}\n", name_override.unwrap_or(&node.name))];
        endings
            .iter()
            .any(|it| hex::encode(hash.clone().chain_update(it).finalize()) == *annotation)
    }

    /// Whether this is the `node-config.yaml` that a sync pod writes from the group.
    pub fn is_written_as(&self, text: &str) -> bool {
        let without_name = text.rfind("nodeName: ").map(|end| &text[..end]);
        let mut texts = without_name.into_iter().chain([text]);
        self.hash
            .clone()
            .map(Md5::finalize)
            .is_some_and(|own| texts.any(|it| Md5::digest(it) == own))
    }
}

impl<'a> Cx<'a> {
    /// `None` only if the API is known to have no such ConfigMap.
    pub fn node_group(self, name: &str) -> Result<Option<&'a NodeGroup>, Unknown> {
        self.find(&NodeGroup::object(name))
    }
}

impl Kind for NodeGroup {
    const RESOURCE: Resource = Resource::built_in::<ConfigMap>();
    const VIEW: Option<&str> = Some("node-groups");
    const SUBJECT: Option<&str> = Some("node groups");
    const MAJOR: Option<u16> = Some(3);

    type Raw = ConfigMap;

    fn trim(object: ObjectRef, map: ConfigMap) -> Option<Self> {
        let text = map.data.as_ref().and_then(|data| data.get(NODE_GROUP_KEY));
        let group = text
            .ok_or_else(|| format!("it has no key {NODE_GROUP_KEY}"))
            .and_then(|text| summarise(text))
            .unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() });
        Some(Self { name: object.name, hash: text.map(Md5::new_with_prefix), ..group })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::namespace(Daemon::Sync.namespace())]
    }
}

fn summarise(text: &str) -> Result<NodeGroup, String> {
    let config =
        yaml::parse(text).map_err(|error| format!("its {NODE_GROUP_KEY} is not YAML ({error})"))?;
    if config.at(&["kind"]).and_then(yaml::Node::as_str) != Some("NodeConfig") {
        return Err(format!("its {NODE_GROUP_KEY} is not of kind NodeConfig"));
    }
    let mut arguments = config.at(&["kubeletArguments"]).into_iter().flat_map(yaml::Node::entries);
    if let Some((name, _)) =
        arguments.find(|(_, value)| !value.is_null() && !value.to_json().is_array())
    {
        return Err(format!("its kubeletArguments.{name} is not a list"));
    }
    let values = |section, name| {
        config
            .at(&[section, name])
            .into_iter()
            .flat_map(yaml::Node::items)
            .filter_map(yaml::Node::as_str)
    };
    let is_remote =
        values("kubeletArguments", "container-runtime").any(|runtime| runtime == "remote");
    Ok(NodeGroup {
        runtime: if is_remote { Runtime::Crio } else { Runtime::Docker },
        labels: values("kubeletArguments", "node-labels").flat_map(parse_labels).collect(),
        has_cluster_cidr: values("proxyArguments", "cluster-cidr").any(|range| !range.is_empty()),
        ..NodeGroup::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicts_the_annotation_with_and_without_a_name_override() {
        let data = [(NODE_GROUP_KEY.to_owned(), "kind: NodeConfig\n".to_owned())];
        let map = ConfigMap { data: Some(data.into()), ..ConfigMap::default() };
        let group = NodeGroup::trim(NodeGroup::object("g"), map).unwrap();
        let is_synced = |hash: &str, name| {
            let node = Node { name: "a".into(), config_hash: Some(hash.into()), ..Node::default() };
            group.is_synced_on(&node, name)
        };
        // From md5sum.
        assert!(is_synced("8e9743a94d4d98900ffa0ae8d5c41fcb", None));
        assert!(is_synced("d439d4f9402f888bb3057f7784f192b4", None));
        assert!(!is_synced("d439d4f9402f888bb3057f7784f192b4", Some("b")));
    }

    #[test]
    fn judges_a_group_by_its_content() {
        let group = summarise("kind: NodeConfig\nkubeletArguments:\n  container-runtime: [remote]\n  node-labels: ['a=b,c=d']\n").unwrap();
        assert_eq!(
            (group.runtime, group.labels.len(), group.has_cluster_cidr),
            (Runtime::Crio, 2, false)
        );
        for broken in ["a: [", "kind: Pod", "kind: NodeConfig\nkubeletArguments: {max-pods: 250}"] {
            assert!(summarise(broken).is_err(), "{broken}");
        }
    }
}
