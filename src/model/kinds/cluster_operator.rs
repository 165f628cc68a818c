//! ClusterOperators.

use itertools::Itertools;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{
    Conditions, Cx, Kind, ObjectRef, OperatorConfig, Pod, Query, RawObject, Resource,
    StatusCondition,
};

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
    pub fn object(&self) -> ObjectRef {
        Self::named(&self.name)
    }

    /// `Available=False` and `Degraded=True`, where they hold.
    pub fn problems(&self) -> impl Iterator<Item = &StatusCondition> {
        self.conditions.if_false("Available").into_iter().chain(self.conditions.if_true("Degraded"))
    }

    /// An operator that reports nothing is not healthy.
    pub fn is_healthy(&self) -> bool {
        self.conditions.if_true("Available").is_some() && self.problems().next().is_none()
    }
}

/// A master that an operator of static pods reports as not ready, and whose Node was not read.
pub struct NamedMaster<'a> {
    pub name: &'a str,
    /// What its kubelet says.
    pub message: &'a str,
    pub operator: &'a ClusterOperator,
}

impl<'a> Cx<'a> {
    /// From messages such as `node "NAME" not ready since TIME because REASON (MESSAGE)`.
    pub fn masters_named_unready(self) -> Vec<NamedMaster<'a>> {
        let named = self.seen::<ClusterOperator>().flat_map(|operator| {
            let lines = operator.problems().flat_map(|condition| condition.message.lines());
            lines.flat_map(|line| line.split("node \"")).filter_map(move |part| {
                let (name, message) = part.split_once("\" not ready ")?;
                Some(NamedMaster { name, message, operator })
            })
        });
        named.unique_by(|it| it.name).filter(|it| self.seen_node(it.name).is_none()).collect()
    }

    /// Whether nodes and operators are expected to restart now. Not knowing of that only makes a
    /// check stricter.
    pub fn is_rolling_out(self) -> bool {
        let cx = self.optional();
        cx.is_updating().unwrap_or(false)
            || cx.pools().any(|pool| pool.conditions.if_true("Updating").is_some())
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

    fn references(&self) -> Vec<Query> {
        self.pod_scopes().map(Pod::query).chain(OperatorConfig::query_of(&self.name)).collect()
    }
}
