//! The Machines of OpenShift 4's machine API. Their provider's settings are not kept.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{NodeAddress, ObjectReference};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource, timestamp};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub object: ObjectRef,
    /// `Provisioning`, `Provisioned`, `Running`, `Deleting` or `Failed`.
    pub phase: String,
    /// Once a node has joined for it.
    pub node: Option<String>,
    pub deleted_at: Option<Timestamp>,
    /// As the provider gives them, in lower case.
    pub addresses: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineStatus {
    phase: Option<String>,
    node_ref: Option<ObjectReference>,
    addresses: Option<Vec<NodeAddress>>,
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
        let addresses = status.addresses.into_iter().flatten();
        Some(Self {
            object,
            phase: status.phase.unwrap_or_default(),
            node: status.node_ref.and_then(|node| node.name),
            deleted_at: timestamp(&metadata.deletion_timestamp),
            addresses: addresses
                .map(|it| it.address.trim_end_matches('.').to_lowercase())
                .collect(),
        })
    }
}
