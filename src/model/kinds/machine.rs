//! The Machines of OpenShift 4's machine API. Their provider's settings are not kept.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{NodeAddress, ObjectReference};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{
    Conditions, Gathered, Kind, ObjectRef, RawObject, Resource, StatusCondition, created_at,
    quotable, timestamp,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub object: ObjectRef,
    pub is_master: bool,
    /// `Provisioning`, `Provisioned`, `Running`, `Deleting` or `Failed`.
    pub phase: String,
    /// Once a node has joined for it.
    pub node: Option<String>,
    pub error: Option<String>,
    pub created_at: Timestamp,
    pub deleted_at: Option<Timestamp>,
    /// As the provider gives them, in lower case.
    pub addresses: Vec<String>,
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineStatus {
    phase: Option<String>,
    node_ref: Option<ObjectReference>,
    error_message: Option<String>,
    addresses: Option<Vec<NodeAddress>>,
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for Machine {
    const RESOURCE: Resource = Resource {
        group: "machine.openshift.io",
        versions: &["v1beta1"],
        kind: "Machine",
        plural: "machines",
        is_namespaced: true,
    };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<IgnoredAny, MachineStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (metadata, status) = (raw.metadata, raw.status.unwrap_or_default());
        let labels = metadata.labels.as_ref();
        let role = labels.and_then(|it| it.get("machine.openshift.io/cluster-api-machine-role"));
        let addresses = status.addresses.into_iter().flatten();
        Some(Self {
            object,
            is_master: role.is_some_and(|role| role == "master"),
            phase: status.phase.unwrap_or_default(),
            node: status.node_ref.and_then(|node| node.name),
            error: status.error_message.as_deref().map(quotable),
            created_at: created_at(&metadata),
            deleted_at: timestamp(&metadata.deletion_timestamp),
            addresses: addresses
                .map(|it| it.address.trim_end_matches('.').to_lowercase())
                .collect(),
            conditions: Conditions::masked(status.conditions),
        })
    }
}
