//! What each running pod requests of its node. Nothing else of a pod is parsed.

use k8s_openapi::api::core::v1::ResourceRequirements;
use serde::{Deserialize, Serialize};

use crate::model::{Amount, Gathered, Kind, ObjectRef, Pod, RawObject, Resource, Scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reservation {
    pub node: String,
    pub amount: Amount,
    /// A drain evicts the pod, so it needs room on another node.
    pub moves: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestingSpec {
    node_name: Option<String>,
    containers: Vec<RequestingContainer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestingContainer {
    resources: ResourceRequirements,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodPhase {
    phase: String,
}

impl Kind for Reservation {
    const RESOURCE: Resource = Pod::RESOURCE;
    const VIEW: Option<&str> = Some("reservations");
    const SUBJECT: Option<&str> = Some("pods' requests");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::Partly;

    type Raw = RawObject<RequestingSpec, PodPhase>;

    fn trim(_: ObjectRef, RawObject { metadata, spec, status }: Self::Raw) -> Option<Self> {
        let has_ended = matches!(&*status.unwrap_or_default().phase, "Succeeded" | "Failed");
        let spec = spec.filter(|_| !has_ended)?;
        let requests = spec.containers.iter().map(|it| Amount::of(it.resources.requests.as_ref()));
        let mut owners = metadata.owner_references.iter().flatten();
        Some(Self {
            amount: Some(requests.sum::<Amount>()).filter(|it| !it.is_zero())?,
            node: spec.node_name?,
            moves: !owners.any(|it| it.kind == "DaemonSet" || it.kind == "Node"),
        })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::everything().with_fields("status.phase!=Succeeded,status.phase!=Failed")]
    }
}
