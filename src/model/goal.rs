//! What an operator of OpenShift 4 reports once it has acted on a change.
//!
//! Journals store goals, so their serialised form must stay readable by every later release.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    CatalogSource, ClusterOperator, ClusterVersion, Cx, InstallPlan, InstalledOperator, Kind, Node,
    ObjectRef, OperatorConfig, Pool, Query, Release, Scope, VersionOperator,
};

const GONE: &str = "it no longer exists";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// Every node has the pool's config, which is not `replacing`.
    PoolUpdated {
        pool: String,
        replacing: Option<String>,
    },
    NodeUpdated(String),
    /// Every master runs the operator's latest revision, which is newer than `after`.
    RevisionRolledOut {
        operator: String,
        after: i32,
    },
    OperatorHealthy(String),
    /// The operator no longer objects to an update with this reason.
    ObjectionWithdrawn {
        operator: String,
        reason: String,
    },
    /// The old answer of the update service stays for a while, so `offering` tells the new one from it.
    UpdatesRetrieved {
        offering: Option<Release>,
    },
    OverridesLifted,
    VersionOperatorRuns,
    Installed(ObjectRef),
    CatalogsRemoved(Vec<ObjectRef>),
}

/// The operator has given up, so more waiting will not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct GaveUp(String);

impl Goal {
    /// What [`Self::check`] reads.
    pub fn queries(&self) -> Vec<Query> {
        let operator = |name| ClusterOperator::query(Scope::object(&ClusterOperator::named(name)));
        match self {
            Self::PoolUpdated { .. } => [Pool::NEED.queries(), Node::NEED.queries()].concat(),
            Self::NodeUpdated(name) => vec![Node::query(Scope::object(&Node::named(name)))],
            Self::RevisionRolledOut { operator, .. } => {
                Vec::from_iter(OperatorConfig::query_of(operator))
            }
            Self::OperatorHealthy(name) => {
                [operator(name)].into_iter().chain(OperatorConfig::query_of(name)).collect()
            }
            Self::ObjectionWithdrawn { operator: name, .. } => vec![operator(name)],
            Self::UpdatesRetrieved { .. } | Self::OverridesLifted => ClusterVersion::NEED.queries(),
            Self::VersionOperatorRuns => VersionOperator::NEED.queries(),
            Self::Installed(plan) => {
                [vec![InstallPlan::query(Scope::object(plan))], InstalledOperator::NEED.queries()]
                    .concat()
            }
            Self::CatalogsRemoved(_) => CatalogSource::NEED.queries(),
        }
    }

    /// The error says how far the operator has got, or is a [`GaveUp`].
    pub fn check(&self, cx: Cx) -> Result<()> {
        match self {
            Self::PoolUpdated { pool, replacing } => {
                let pool = cx.get::<Pool>(pool)?.context(GONE)?;
                if let Some(problem) = pool.problems().max_by_key(|it| it.message.len()) {
                    bail!(GaveUp(format!("the pool is degraded: {problem}")));
                }
                ensure!(
                    replacing.as_ref() != Some(&pool.wanted_config),
                    "its new config is not rendered yet"
                );
                cx.require(Node::NEED)?;
                let has_all =
                    pool.members(cx).iter().all(|node| node.has_config(&pool.wanted_config));
                ensure!(has_all && !pool.is_behind(), pool.progress(cx));
            }
            Self::NodeUpdated(name) => {
                let node = cx.get::<Node>(name)?.context(GONE)?;
                let rollout =
                    node.rollout.as_ref().context("it has no machine config annotations")?;
                // "not found" is the failure from before the fix, until the daemon tries again.
                if rollout.has_failed() && !rollout.reason.contains("not found") {
                    bail!(GaveUp(format!("its state is {}: {}", rollout.state, rollout.reason)));
                }
                ensure!(node.has_config(&rollout.desired), "its state is {}", rollout.state);
                ensure!(node.ready, "it is not Ready");
            }
            Self::RevisionRolledOut { operator, after } => {
                let config = cx.operator_config(operator)?.context(GONE)?;
                let latest = config.latest_revision;
                ensure!(latest > *after, "the operator has not made a new revision yet");
                let behind = config.masters_behind().map(|it| &it.node).join(", ");
                ensure!(behind.is_empty(), "revision {latest} is not yet on {behind}");
            }
            Self::OperatorHealthy(name) => {
                let operator = cx.get::<ClusterOperator>(name)?.context(GONE)?;
                let is_unobserved = cx.operator_config(name)?.is_some_and(|it| it.is_unobserved);
                ensure!(!is_unobserved, "the operator has not seen the change yet");
                let progress = operator.conditions.if_true("Progressing");
                if let Some(condition) = operator.problems().chain(progress).next() {
                    bail!("{condition}");
                }
                ensure!(operator.is_healthy(), "it does not report Available=True");
            }
            Self::ObjectionWithdrawn { operator, reason } => {
                let conditions = &cx.get::<ClusterOperator>(operator)?.context(GONE)?.conditions;
                let objection = conditions.if_false("Upgradeable");
                ensure!(
                    objection.is_none_or(|it| !it.reason.contains(reason)),
                    "it still says {reason}"
                );
            }
            Self::UpdatesRetrieved { offering } => {
                let version = observed_version(cx)?;
                let retrieval =
                    version.conditions.get("RetrievedUpdates").context("it has not asked yet")?;
                ensure!(retrieval.status == "True", "{retrieval}");
                if let Some((minor, graph)) = offering.zip(version.graph.as_ref()) {
                    let mut offered =
                        graph.recommended.iter().chain(graph.risky.iter().map(|it| &it.version));
                    ensure!(
                        offered.any(|it| Release::of(it) == Some(minor)),
                        "no release of {minor} is offered"
                    );
                }
            }
            Self::OverridesLifted => {
                // The reason differs between releases, and the message does not.
                let mut conditions = observed_version(cx)?.conditions.0.iter();
                if let Some(objection) =
                    conditions.find(|it| it.message.contains("cluster version overrides"))
                {
                    bail!("{objection}");
                }
            }
            Self::VersionOperatorRuns => {
                let deployment = cx.find::<VersionOperator>(&VersionOperator::object())?;
                ensure!(deployment.context(GONE)?.available > 0, "it has no available pod");
            }
            Self::Installed(object) => {
                let plan = cx.find::<InstallPlan>(object)?.context(GONE)?;
                ensure!(plan.phase != "Failed", GaveUp(format!("it has failed: {}", plan.message)));
                ensure!(plan.phase == "Complete", "its phase is {}", plan.phase);
                for name in &plan.versions {
                    let operator =
                        InstalledOperator::RESOURCE.object(object.namespace.as_deref(), name);
                    let phase = cx
                        .find::<InstalledOperator>(&operator)?
                        .map_or("not there", |it| &it.phase);
                    // It may have been replaced by a later one already.
                    ensure!(["Succeeded", "Replacing"].contains(&phase), "{name} is {phase}");
                }
            }
            Self::CatalogsRemoved(catalogs) => {
                for catalog in catalogs {
                    ensure!(cx.find::<CatalogSource>(catalog)?.is_none(), "{catalog} still exists");
                }
            }
        }
        Ok(())
    }
}

/// The ClusterVersion, once its status is that of its present `spec`.
fn observed_version(cx: Cx<'_>) -> Result<&ClusterVersion> {
    let version = cx.cluster_version()?.context(GONE)?;
    ensure!(!version.is_unobserved, "the cluster version operator has not seen the change yet");
    Ok(version)
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PoolUpdated { pool, .. } => write!(f, "every node of pool {pool} is updated"),
            Self::NodeUpdated(node) => write!(f, "{node} is Ready and its state is Done"),
            Self::RevisionRolledOut { operator, .. } => {
                write!(f, "every master runs the new revision of {operator}")
            }
            Self::OperatorHealthy(name) => write!(f, "the operator {name} reports healthy"),
            Self::ObjectionWithdrawn { operator, .. } => {
                write!(f, "the operator {operator} no longer objects")
            }
            Self::UpdatesRetrieved { offering: None } => {
                write!(f, "the cluster has retrieved its updates")
            }
            Self::UpdatesRetrieved { offering: Some(minor) } => {
                write!(f, "the cluster is offered {minor}")
            }
            Self::OverridesLifted => write!(f, "the ClusterVersion no longer reports overrides"),
            Self::VersionOperatorRuns => write!(f, "the cluster version operator runs"),
            Self::Installed(plan) => write!(f, "{plan} is complete, and its operators run"),
            Self::CatalogsRemoved(_) => write!(f, "the default catalogs are removed"),
        }
    }
}
