//! What `wait` can wait for, and how each is judged.

use std::time::Duration;

use itertools::Itertools;

use crate::{
    checks::{NODE_CONFIG_UNSYNCED, STUCK_UPDATE},
    engine::{Assessment, Confidence, Selection},
    model::{ClusterOperator, ClusterVersion, Facts, Kind, Node, Pool, Unknown},
    plan::Risk,
    report::count,
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Awaited {
    /// Until the sync DaemonSet has annotated every node
    NodeConfigSync,
    /// Until OpenShift 4 has updated its control plane and every pool that is not paused
    Update,
}

pub enum State {
    Done,
    Hopeless,
    /// The facts that would tell could not be read.
    Blind,
    /// With a line that says how far it is.
    Waiting(String),
}

impl Awaited {
    /// An update needs every check, since any may find the cause.
    pub fn selection(self) -> Selection {
        match self {
            Self::NodeConfigSync => {
                Selection { only: vec![NODE_CONFIG_UNSYNCED.to_owned()], ..Selection::default() }
            }
            Self::Update => Selection::default(),
        }
    }

    pub fn usual_timeout(self) -> Duration {
        Duration::from_hours(match self {
            Self::NodeConfigSync => 1,
            Self::Update => 24,
        })
    }

    pub fn state(self, facts: &Facts, assessment: &Assessment) -> State {
        match self {
            Self::NodeConfigSync => of_sync(facts, assessment),
            Self::Update => of_update(facts, assessment).unwrap_or(State::Blind),
        }
    }

    pub fn success(self, facts: &Facts) -> String {
        let cx = facts.cx();
        let Self::Update = self else { return "No node is waiting for its config.".to_owned() };
        let paused =
            cx.pools().filter(|pool| pool.paused && pool.is_behind()).map(|it| &it.name).join(", ");
        match paused.as_str() {
            "" => "No update is under way, and every pool is updated.".to_owned(),
            names => {
                format!("No update is under way. These pools are paused, and not updated: {names}.")
            }
        }
    }

    pub fn lateness(self) -> &'static str {
        match self {
            Self::NodeConfigSync => "some nodes are still syncing",
            Self::Update => "the update is not finished",
        }
    }
}

fn of_sync(facts: &Facts, Assessment { findings, not_checked, .. }: &Assessment) -> State {
    // The only safe fix of such a finding is to wait.
    if findings.iter().any(|finding| finding.fix != Risk::Safe) {
        return State::Hopeless;
    } else if not_checked.iter().any(|gap| !gap.ids.is_empty()) {
        return State::Blind;
    } else if findings.is_empty() {
        return State::Done;
    }
    let all = facts.cx().seen::<Node>().count();
    let reasons = findings.iter().map(|finding| &finding.summary).counts().into_iter().sorted();
    let reasons =
        reasons.map(|(summary, nodes)| format!("{}: {summary}", count(nodes, "node"))).join("; ");
    State::Waiting(format!("{} of {all} synced; {reasons}", all.saturating_sub(findings.len())))
}

fn of_update(facts: &Facts, assessment: &Assessment) -> Result<State, Unknown> {
    let cx = facts.cx();
    let mut confirmed =
        assessment.findings.iter().filter(|it| it.confidence == Confidence::Confirmed);
    if confirmed.any(|finding| STUCK_UPDATE.contains(&finding.id.as_str())) {
        return Ok(State::Hopeless);
    }
    [ClusterVersion::NEED, ClusterOperator::NEED, Pool::NEED, Node::NEED]
        .into_iter()
        .try_for_each(|it| cx.require(it))?;
    let Some(version) = cx.cluster_version()? else { return Ok(State::Blind) };
    Ok(match cx.update_progress() {
        Some(progress) => State::Waiting(progress),
        None if version.has_waiting_request => {
            State::Waiting("the requested update has not begun".to_owned())
        }
        None => State::Done,
    })
}
