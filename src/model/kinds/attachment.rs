//! The VolumeAttachments that are being detached, or cannot be attached.

use jiff::Timestamp;
use k8s_openapi::api::storage::v1::{
    VolumeAttachment, VolumeAttachmentSpec, VolumeAttachmentStatus,
};
use serde::{Deserialize, Serialize};

use crate::model::{
    Gathered, Kind, ObjectRef, RawObject, Resource, created_at, quotable, timestamp,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnsettledAttachment {
    pub object: ObjectRef,
    pub node: String,
    pub volume: String,
    pub is_detaching: bool,
    pub since: Timestamp,
    pub error: Option<String>,
}

impl Kind for UnsettledAttachment {
    const RESOURCE: Resource = Resource::built_in::<VolumeAttachment>();
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<VolumeAttachmentSpec, VolumeAttachmentStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, status) = (raw.spec?, raw.status.unwrap_or_default());
        let deleted_at = timestamp(&raw.metadata.deletion_timestamp);
        let error = status.detach_error.or(status.attach_error.filter(|_| !status.attached));
        (deleted_at.is_some() || error.is_some()).then(|| Self {
            object,
            node: spec.node_name,
            volume: spec.source.persistent_volume_name.unwrap_or_default(),
            is_detaching: deleted_at.is_some(),
            since: deleted_at.unwrap_or(created_at(&raw.metadata)),
            error: error.and_then(|it| it.message).as_deref().map(quotable),
        })
    }
}
