//! MachineConfigs. Their content holds the pull secret, so only their existence is kept.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Kind, ObjectRef, Query, Resource, Scope};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MachineConfig {}

impl MachineConfig {
    /// A query for each name that is not empty.
    pub fn queries(names: [&String; 2]) -> Vec<Query> {
        let names = names.into_iter().filter(|name| !name.is_empty());
        names.map(|name| Self::query(Scope::object(&Self::named(name)))).collect()
    }
}

impl Kind for MachineConfig {
    const RESOURCE: Resource = Resource {
        group: "machineconfiguration.openshift.io",
        versions: &["v1"],
        kind: "MachineConfig",
        plural: "machineconfigs",
        is_namespaced: false,
    };
    const SUBJECT: Option<&str> = Some("machine configs");
    const MAJOR: Option<u16> = Some(4);

    type Raw = IgnoredAny;

    fn trim(_: ObjectRef, _: IgnoredAny) -> Option<Self> {
        Some(Self {})
    }

    /// A cluster keeps every config that it ever rendered, and they are large.
    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
