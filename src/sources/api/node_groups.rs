//! The node groups' ConfigMaps. Their text stays here: facts hold only what follows from it.

use std::collections::BTreeMap;

use md5::{Digest, Md5};
use serde::Deserialize;

use crate::{
    access::{Api, ApiError},
    formats::yaml,
    model::{NODE_GROUP_KEY, Node, NodeGroup, Runtime, parse_labels},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigMap {
    metadata: Metadata,
    pub data: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
}

#[derive(Default)]
pub struct NodeGroups {
    pub summaries: BTreeMap<String, NodeGroup>,
    hashes: Vec<(String, Md5)>,
}

impl NodeGroups {
    pub fn read(api: &dyn Api) -> Result<Self, ApiError> {
        let maps =
            api.list::<ConfigMap, ConfigMap>(&NodeGroup::object("").collection_path(), &[])?;
        Ok(Self::of(maps.unwrap_or_default()))
    }

    fn of(maps: Vec<ConfigMap>) -> Self {
        let mut groups = Self::default();
        for ConfigMap { metadata, data } in maps {
            let text = data.get(NODE_GROUP_KEY);
            let summary = text
                .ok_or_else(|| format!("it has no key {NODE_GROUP_KEY}"))
                .and_then(|text| summarise(text));
            groups
                .hashes
                .extend(text.map(|text| (metadata.name.clone(), Md5::new_with_prefix(text))));
            groups.summaries.insert(
                metadata.name,
                summary.unwrap_or_else(|problem| NodeGroup {
                    problem: Some(problem),
                    ..NodeGroup::default()
                }),
            );
        }
        groups
    }

    /// Where a host overrides its name, the sync pod appends a `nodeName` line before it hashes.
    pub fn matching(&self, node: &Node, name_override: Option<&str>) -> Vec<String> {
        let Some(annotation) = &node.config_hash else {
            return Vec::new();
        };
        let endings =
            [String::new(), format!("nodeName: {}\n", name_override.unwrap_or(&node.name))];
        let matches = |hash: &Md5| {
            endings.iter().any(|ending| {
                hex::encode(hash.clone().chain_update(ending).finalize()) == *annotation
            })
        };
        self.hashes.iter().filter(|(_, hash)| matches(hash)).map(|(name, _)| name.clone()).collect()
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
        problem: None,
        runtime: if is_remote { Runtime::Crio } else { Runtime::Docker },
        labels: values("kubeletArguments", "node-labels").flat_map(parse_labels).collect(),
        has_cluster_cidr: values("proxyArguments", "cluster-cidr").any(|range| !range.is_empty()),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn predicts_the_annotation_with_and_without_a_name_override() {
        let map = json!({ "metadata": { "name": "g" }, "data": { NODE_GROUP_KEY: "kind: NodeConfig\n" } });
        let groups = NodeGroups::of(vec![serde_json::from_value(map).unwrap()]);
        let matching = |hash: &str, name| {
            groups.matching(
                &Node { name: "a".into(), config_hash: Some(hash.into()), ..Node::default() },
                name,
            )
        };
        // From md5sum.
        assert_eq!(matching("8e9743a94d4d98900ffa0ae8d5c41fcb", None), ["g"]);
        assert_eq!(matching("d439d4f9402f888bb3057f7784f192b4", None), ["g"]);
        assert!(matching("d439d4f9402f888bb3057f7784f192b4", Some("b")).is_empty());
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
