//! Reads the API. Each object is cut down to what checks use as it is parsed.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Deserialize;

use crate::{
    access::{Api, ApiError},
    facts::{Cluster, Fact, Labels, Need, Node, ObjectRef},
    pki::Bundle,
};

/// An error means that the API cannot be used at all.
pub fn read_cluster(api: &dyn Api, _needs: &BTreeSet<Need>) -> Result<Cluster, ApiError> {
    let kubernetes = api
        .get::<Version>("/version")?
        .ok_or_else(|| ApiError::Other("it has no /version; check the server's URL".to_owned()))?;
    let nodes = match read_nodes(api) {
        // The version may be open to anyone, so this is where bad credentials can show.
        Err(error @ ApiError::Unauthorized) => return Err(error),
        nodes => Fact::from(nodes.map(Some)),
    };
    let openshift = Fact::from(api.get::<Version>("/version/openshift"));
    let authentication = ObjectRef::config_map("kube-system", "extension-apiserver-authentication");
    let client_ca = Fact::from(api.get::<ConfigMap>(&authentication.path()))
        .and_then(|mut map| map.data.remove("client-ca-file").into());
    Ok(Cluster {
        is_foreign: false,
        openshift_release: openshift.try_map(|version| version.git_version.parse()),
        kubernetes_version: Fact::Known(kubernetes.git_version),
        authorities: client_ca
            .try_map(|pem| Bundle::parse(pem.as_bytes()))
            .map(|bundle| bundle.fingerprints()),
        nodes,
    })
}

pub fn read_nodes(api: &dyn Api) -> Result<BTreeMap<String, Node>, ApiError> {
    let nodes = api
        .list::<NodeObject, Node>("/api/v1/nodes", &[])?
        .unwrap_or_default();
    Ok(nodes
        .into_iter()
        .map(|node| (node.name.clone(), node))
        .collect())
}

pub fn read_node(api: &dyn Api, name: &str) -> Result<Option<Node>, ApiError> {
    Ok(api
        .get::<NodeObject>(&ObjectRef::node(name).path())?
        .map(Node::from))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMap {
    data: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeObject {
    metadata: Metadata,
    status: NodeStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    addresses: Vec<Address>,
    conditions: Vec<Condition>,
}

#[derive(Deserialize)]
struct Address {
    address: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    last_heartbeat_time: Option<Timestamp>,
}

impl From<NodeObject> for Node {
    fn from(NodeObject { metadata, status }: NodeObject) -> Self {
        let ready = status
            .conditions
            .iter()
            .find(|condition| condition.r#type == "Ready");
        Self {
            name: metadata.name,
            labels: metadata.labels,
            ready: ready.is_some_and(|condition| condition.status == "True"),
            heartbeat: ready.and_then(|condition| condition.last_heartbeat_time),
            addresses: status
                .addresses
                .into_iter()
                .map(|entry| entry.address)
                .collect(),
        }
    }
}
