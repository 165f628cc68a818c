//! MachineConfigPools, and the state of each node's rollout.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString};
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Read,
    status::{conditions, quotable},
};
use crate::{
    access::Api,
    model::{Conditions, MACHINE_CONFIG_API, MASTER_POOL, Node, ObjectRef, Pool, Rollout},
    sources::api::object::{Metadata, Object},
};

type PoolObject = Object<Spec, Status>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    paused: bool,
    node_selector: Option<LabelSelector>,
    max_unavailable: Option<IntOrString>,
    configuration: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    configuration: Metadata,
    #[serde(deserialize_with = "conditions")]
    conditions: Conditions,
}

pub fn read(api: &dyn Api, nodes: &[&Node]) -> Read<Vec<Pool>> {
    let path = Pool::default().object().collection_path();
    let Some(mut objects) = api.list::<PoolObject, PoolObject>(&path, &[])? else {
        return Ok(None);
    };
    // A node that several pools select is the masters', or else a custom pool's.
    objects.sort_by_key(|it| (it.metadata.name != MASTER_POOL, it.metadata.name == "worker"));
    let is_windows =
        |node: &Node| node.labels.get("kubernetes.io/os").is_some_and(|os| os == "windows");
    let mut unclaimed = nodes.iter().copied().filter(|node| !is_windows(node)).collect_vec();
    let pools = objects.into_iter().map(|Object { metadata, spec, status }| {
        // Here an empty selector selects nothing.
        let selector = spec.node_selector.and_then(|it| Selector::try_from(it).ok());
        let selector = selector.filter(|it| !it.selects_all());
        let nodes = unclaimed
            .extract_if(.., |node| selector.as_ref().is_some_and(|it| it.matches(&node.labels)))
            .map(|node| node.name.clone())
            .collect_vec();
        Pool {
            name: metadata.name,
            paused: spec.paused,
            wanted_config: spec.configuration.name,
            reached_config: status.configuration.name,
            max_unavailable: at_once(spec.max_unavailable, nodes.len()),
            nodes,
            conditions: status.conditions,
        }
    });
    Ok(Some(pools.collect()))
}

/// A percentage is rounded down, and the controller makes 1 of 0.
fn at_once(max_unavailable: Option<IntOrString>, nodes: usize) -> usize {
    let stated = max_unavailable.and_then(|stated| match stated {
        IntOrString::Int(number) => usize::try_from(number).ok(),
        IntOrString::String(text) => {
            Some(nodes * usize::from(text.strip_suffix('%')?.parse::<u16>().ok()?) / 100)
        }
    });
    stated.unwrap_or(1).max(1)
}

/// Each is asked for by name: a cluster keeps every config that it ever rendered, and they are large.
pub fn look_for_configs(
    api: &dyn Api,
    nodes: &[&Node],
    pools: &[Pool],
) -> Read<BTreeMap<String, bool>> {
    let rollouts = nodes.iter().filter_map(|node| node.rollout.as_ref());
    let names = (rollouts.flat_map(|rollout| [&rollout.current, &rollout.desired]))
        .chain(pools.iter().flat_map(|pool| [&pool.wanted_config, &pool.reached_config]));
    let found = names.filter(|name| !name.is_empty()).unique().map(|name| {
        let object = ObjectRef::new(MACHINE_CONFIG_API, "machineconfig", None, name);
        Ok((name.clone(), api.get::<IgnoredAny>(&object.path())?.is_some()))
    });
    found.try_collect().map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RolloutAnnotations {
    #[serde(rename = "machineconfiguration.openshift.io/currentConfig")]
    current: String,
    #[serde(rename = "machineconfiguration.openshift.io/desiredConfig")]
    desired: String,
    #[serde(rename = "machineconfiguration.openshift.io/state")]
    state: String,
    #[serde(rename = "machineconfiguration.openshift.io/reason")]
    reason: String,
    #[serde(rename = "machineconfiguration.openshift.io/desiredDrain")]
    desired_drain: String,
    #[serde(rename = "machineconfiguration.openshift.io/lastAppliedDrain")]
    applied_drain: String,
}

impl RolloutAnnotations {
    /// `None` for a node that no machine config daemon manages.
    pub fn into_rollout(self, out_of_service_since: Option<Timestamp>) -> Option<Rollout> {
        let Self { current, desired, state, reason, desired_drain, applied_drain } = self;
        [&current, &desired, &state].iter().any(|it| !it.is_empty()).then(|| Rollout {
            current,
            desired,
            state,
            reason: quotable(&reason),
            is_draining: desired_drain.starts_with("drain-") && desired_drain != applied_drain,
            out_of_service_since,
        })
    }
}
