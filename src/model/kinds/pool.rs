//! MachineConfigPools.

use itertools::Itertools;
use k8s_openapi::{
    api::core::v1::ObjectReference,
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, Serialize};

use crate::model::{
    Conditions, Cx, Kind, MachineConfig, Node, ObjectRef, Query, Resource, StatusCondition,
};

pub const MASTER_POOL: &str = "master";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub name: String,
    pub paused: bool,
    /// The rendered config that its nodes are to get.
    pub wanted_config: String,
    /// The last one that all of them had.
    pub reached_config: String,
    pub node_selector: Option<LabelSelector>,
    pub max_unavailable: Option<IntOrString>,
    /// The machine config that keeps its nodes on runc is a part of its config.
    pub is_pinned_to_runc: bool,
    /// A ContainerRuntimeConfig is a part of its config, and may choose the runtime too.
    pub has_runtime_config: bool,
    pub conditions: Conditions,
}

impl Pool {
    pub fn object(&self) -> ObjectRef {
        Self::named(&self.name)
    }

    pub fn is_of_masters(&self) -> bool {
        self.name == MASTER_POOL
    }

    /// An arbiter runs an etcd member and nothing else of the control plane.
    pub fn hosts_etcd(&self) -> bool {
        self.is_of_masters() || self.name == "arbiter"
    }

    pub fn is_behind(&self) -> bool {
        self.wanted_config != self.reached_config || self.conditions.if_false("Updated").is_some()
    }

    /// The update to 4.17 made it, so that the nodes would not change their runtime unasked.
    pub fn runc_config(pool: &str) -> ObjectRef {
        MachineConfig::named(&format!(
            "00-override-{pool}-generated-crio-default-container-runtime"
        ))
    }

    /// `Degraded`, and the conditions such as `NodeDegraded` that it sums up.
    pub fn problems(&self) -> impl Iterator<Item = &StatusCondition> {
        self.conditions.0.iter().filter(|it| it.kind.ends_with("Degraded") && it.status == "True")
    }

    /// The nodes that take their config from this pool, and not from another that selects them too.
    pub fn members<'a>(&self, cx: Cx<'a>) -> Vec<&'a Node> {
        let stronger = cx.pools().take_while(|other| other.name != self.name);
        let (own, stronger) = (self.selector(), stronger.filter_map(Self::selector).collect_vec());
        let is_member = |Node { labels, .. }: &&Node| {
            own.as_ref().is_some_and(|it| it.matches(labels))
                && !stronger.iter().any(|it| it.matches(labels))
                && labels.get("kubernetes.io/os").is_none_or(|os| os != "windows")
        };
        cx.seen::<Node>().filter(is_member).collect()
    }

    /// How many of its nodes it updates at once. A percentage is rounded down, and 0 means 1.
    pub fn at_once(&self, nodes: usize) -> usize {
        let stated = self.max_unavailable.as_ref().and_then(|stated| match stated {
            IntOrString::Int(number) => usize::try_from(*number).ok(),
            IntOrString::String(text) => {
                Some(nodes * usize::from(text.strip_suffix('%')?.parse::<u16>().ok()?) / 100)
            }
        });
        stated.unwrap_or(1).max(1)
    }

    /// In a pool, an empty selector selects nothing.
    pub fn selector(&self) -> Option<Selector> {
        Selector::try_from(self.node_selector.clone()?).ok().filter(|it| !it.selects_all())
    }
}

impl<'a> Cx<'a> {
    /// The pools that were read, in the order in which they claim a node: the masters' pool, then
    /// the custom pools, then the workers'.
    pub fn pools(self) -> impl Iterator<Item = &'a Pool> {
        self.seen::<Pool>().sorted_by_key(|it| (it.name != MASTER_POOL, it.name == "worker"))
    }
}

/// Without its `spec`, a pool would look as if it were not paused.
#[derive(Deserialize)]
pub struct RawPool {
    spec: PoolSpec,
    status: Option<PoolStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PoolSpec {
    paused: Option<bool>,
    node_selector: Option<LabelSelector>,
    max_unavailable: Option<IntOrString>,
    #[serde(default)]
    configuration: Rendered,
}

#[derive(Default, Deserialize)]
struct Rendered {
    name: Option<String>,
    source: Option<Vec<ObjectReference>>,
}

#[derive(Default, Deserialize)]
struct PoolStatus {
    configuration: Option<ObjectReference>,
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for Pool {
    const RESOURCE: Resource = Resource {
        kind: "MachineConfigPool",
        plural: "machineconfigpools",
        ..MachineConfig::RESOURCE
    };
    const SUBJECT: Option<&str> = Some("machine config pools");
    const MAJOR: Option<u16> = Some(4);

    type Raw = RawPool;

    fn trim(object: ObjectRef, RawPool { spec, status }: RawPool) -> Option<Self> {
        let status = status.unwrap_or_default();
        let runc = Self::runc_config(&object.name).name;
        let of_runtime = format!("99-{}-generated-containerruntime", object.name);
        let sources =
            spec.configuration.source.into_iter().flatten().filter_map(|it| it.name).collect_vec();
        Some(Self {
            is_pinned_to_runc: sources.contains(&runc),
            has_runtime_config: sources.iter().any(|it| it.starts_with(&of_runtime)),
            name: object.name,
            paused: spec.paused.unwrap_or_default(),
            wanted_config: spec.configuration.name.unwrap_or_default(),
            reached_config: status.configuration.and_then(|it| it.name).unwrap_or_default(),
            node_selector: spec.node_selector,
            max_unavailable: spec.max_unavailable,
            conditions: Conditions::masked(status.conditions),
        })
    }

    fn references(&self) -> Vec<Query> {
        MachineConfig::queries([&self.wanted_config, &self.reached_config])
    }
}
