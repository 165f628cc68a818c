//! The VolumeAttachments that are being detached, or cannot be attached.

use k8s_openapi::api::storage::v1::{
    VolumeAttachment, VolumeAttachmentSpec, VolumeAttachmentStatus,
};
use serde::{Deserialize, Serialize};

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnsettledAttachment {
    pub object: ObjectRef,
    pub node: String,
}

impl Kind for UnsettledAttachment {
    const RESOURCE: Resource = Resource::built_in::<VolumeAttachment>();
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<VolumeAttachmentSpec, VolumeAttachmentStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, status) = (raw.spec?, raw.status.unwrap_or_default());
        let error = status.detach_error.or(status.attach_error.filter(|_| !status.attached));
        let is_unsettled = raw.metadata.deletion_timestamp.is_some() || error.is_some();
        is_unsettled.then_some(Self { object, node: spec.node_name })
    }
}
