//! ClusterOperators.

use itertools::Itertools;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Conditions, Kind, ObjectRef, RawObject, Resource, StatusCondition};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusterOperator {
    pub name: String,
    pub version: Option<String>,
    pub conditions: Conditions,
    /// The namespaces among its related objects.
    pub namespaces: Vec<String>,
}

impl ClusterOperator {
    /// `Available=False` and `Degraded=True`, where they hold.
    pub fn problems(&self) -> impl Iterator<Item = &StatusCondition> {
        self.conditions.if_false("Available").into_iter().chain(self.conditions.if_true("Degraded"))
    }

    /// An operator that reports nothing is not healthy.
    pub fn is_healthy(&self) -> bool {
        self.conditions.if_true("Available").is_some() && self.problems().next().is_none()
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OperatorStatus {
    conditions: Option<Vec<StatusCondition>>,
    versions: Option<Vec<Named>>,
    related_objects: Option<Vec<Named>>,
}

/// An item of `versions` or of `relatedObjects`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
    version: String,
    resource: String,
}

impl Kind for ClusterOperator {
    const RESOURCE: Resource = Resource {
        group: "config.openshift.io",
        versions: &["v1"],
        kind: "ClusterOperator",
        plural: "clusteroperators",
        is_namespaced: false,
    };
    const SUBJECT: Option<&str> = Some("cluster operators");
    const MAJOR: Option<u16> = Some(4);

    type Raw = RawObject<IgnoredAny, OperatorStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let status = raw.status.unwrap_or_default();
        let own = status.versions.into_iter().flatten().find(|it| it.name == "operator");
        let related = status.related_objects.into_iter().flatten();
        let namespaces = related.filter(|it| it.resource == "namespaces").map(|it| it.name);
        Some(Self {
            name: object.name,
            version: own.map(|it| it.version),
            conditions: Conditions::masked(status.conditions),
            namespaces: namespaces.unique().collect(),
        })
    }
}
