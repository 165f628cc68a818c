//! The copies of objects that a fix has deleted until `undo`.

use k8s_openapi::api::core::v1::ConfigMap;
use serde::{Deserialize, Serialize};

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource, Scope, annotation};

/// As an annotation, it says what a fix has relaxed. As a label, it finds the copies that have one.
pub const REMINDER: &str = "ocp-fix/set-aside";
pub const ORIGINAL_ANNOTATION: &str = "ocp-fix/copy-of";
pub const COPY_NAMESPACE: &str = "kube-system";
pub const COPY_KEY: &str = "manifest.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedObject {
    pub original: String,
    pub copy: String,
    pub reminder: String,
}

impl Kind for SavedObject {
    const RESOURCE: Resource = Resource::built_in::<ConfigMap>();
    const VIEW: Option<&str> = Some("saved-objects");
    const SUBJECT: Option<&str> = Some("saved copies");
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject;

    fn trim(object: ObjectRef, raw: RawObject) -> Option<Self> {
        Some(Self {
            original: annotation(&raw.metadata, ORIGINAL_ANNOTATION)?.to_owned(),
            reminder: annotation(&raw.metadata, REMINDER)?.to_owned(),
            copy: object.to_string(),
        })
    }

    fn scopes() -> Vec<Scope> {
        vec![
            Scope::namespace(COPY_NAMESPACE)
                .with_labels(&[(REMINDER.into(), "true".into())].into()),
        ]
    }
}
