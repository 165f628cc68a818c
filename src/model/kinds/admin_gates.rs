//! What an administrator must acknowledge before the next minor update, and the answers.

use std::collections::BTreeMap;

use itertools::Itertools;
use k8s_openapi::api::core::v1::ConfigMap;
use serde::{Deserialize, Serialize};

use crate::model::{Kind, ObjectRef, Resource, Scope};

/// One of the ConfigMaps `admin-gates` and `admin-acks`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AdminGates {
    /// By gate: its text, or the answer to it. The text is whole, because it is what is agreed to.
    pub data: BTreeMap<String, String>,
}

impl AdminGates {
    pub fn gates() -> ObjectRef {
        Self::named_in("openshift-config-managed", "admin-gates")
    }

    pub fn acks() -> ObjectRef {
        Self::named_in("openshift-config", "admin-acks")
    }
}

impl Kind for AdminGates {
    const RESOURCE: Resource = Resource::built_in::<ConfigMap>();
    const VIEW: Option<&str> = Some("admin-gates");
    const SUBJECT: Option<&str> = Some("admin gates");
    const MAJOR: Option<u16> = Some(4);

    type Raw = ConfigMap;

    fn trim(object: ObjectRef, map: ConfigMap) -> Option<Self> {
        let mut data = map.data.unwrap_or_default();
        if object == Self::gates() {
            data.values_mut().for_each(|text| *text = text.split_whitespace().join(" "));
        }
        Some(Self { data })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::object(&Self::gates()), Scope::object(&Self::acks())]
    }
}
