//! What objects of every kind share, cut down to what checks use.

use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

use crate::model::{Labels, ObjectRef, REMINDER};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object<Spec = IgnoredAny, Status = IgnoredAny> {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: Option<String>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    pub labels: Labels,
    pub annotations: Labels,
    pub owner_references: Vec<Owner>,
}

#[derive(Deserialize)]
pub struct Owner {
    pub kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Option<Timestamp>,
}

pub type Pod = Object<PodSpec, PodStatus>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PodStatus {
    pub phase: String,
    pub conditions: Vec<Condition>,
}

impl PodStatus {
    pub fn is_ready(&self) -> bool {
        self.conditions.iter().any(|it| it.r#type == "Ready" && it.status == "True")
    }
}

impl Metadata {
    pub fn reference(&self, api_version: &str, kind: &str) -> ObjectRef {
        let namespace = self.namespace.as_deref().filter(|name| !name.is_empty());
        ObjectRef::new(api_version, kind, namespace, &self.name)
    }

    pub fn created_at(&self) -> Timestamp {
        self.creation_timestamp.unwrap_or_default()
    }

    pub fn is_owned_by(&self, kind: &str) -> bool {
        self.owner_references.iter().any(|owner| owner.kind == kind)
    }

    pub fn reminder(&self) -> Option<String> {
        self.annotations.get(REMINDER).cloned()
    }
}
