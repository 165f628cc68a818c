//! The Machines of OpenShift 4's machine API. Their provider's settings are not kept.

use k8s_openapi::api::core::v1::ObjectReference;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource, quotable};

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
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineStatus {
    phase: Option<String>,
    node_ref: Option<ObjectReference>,
    error_message: Option<String>,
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
        let (labels, status) =
            (raw.metadata.labels.unwrap_or_default(), raw.status.unwrap_or_default());
        let role = labels.get("machine.openshift.io/cluster-api-machine-role");
        Some(Self {
            object,
            is_master: role.is_some_and(|role| role == "master"),
            phase: status.phase.unwrap_or_default(),
            node: status.node_ref.and_then(|node| node.name),
            error: status.error_message.as_deref().map(quotable),
        })
    }
}
