//! The questions that the verdict on OpenShift 4 rests on. A runbook names the one that it answers.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assessment, Entry, Selection};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Offered,
    Risks,
    Gates,
    Skew,
    LastUpdate,
    ControlPlane,
    Nodes,
    Drain,
    Operators,
    Extensions,
    Alerts,
    #[default]
    Other,
}

impl Question {
    pub fn text(self) -> &'static str {
        match self {
            Self::Offered => "Does the cluster's channel offer the release?",
            Self::Risks => "Is the release free of known risks for this cluster?",
            Self::Gates => "Are the admin gates acknowledged, and does no operator object?",
            Self::Skew => "Is it one update away, with every kubelet new enough?",
            Self::LastUpdate => "Has the last update finished, and is the ClusterVersion healthy?",
            Self::ControlPlane => "Are etcd and the other pods of the platform healthy?",
            Self::Nodes => "Is every node Ready, and able to take a new config?",
            Self::Drain => "Can every node be drained?",
            Self::Operators => "Are all cluster operators healthy and managed?",
            Self::Extensions => "Do the installed operators, webhooks and aggregated APIs work?",
            Self::Alerts => "Is no alert firing that stands against an update?",
            Self::Other => "Do your own checks pass?",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    Passed,
    Failed,
    NotRead,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answered {
    pub id: Question,
    pub question: &'static str,
    pub answer: Reply,
    /// The checks whose findings block the update.
    pub failed_checks: Vec<String>,
    /// What is missing, as in the verdict's `doubts`.
    pub not_read: Vec<String>,
    /// Each saves some of that in a file that `--from` reads.
    pub commands: Vec<String>,
}

/// `gates` are the checks that could block. `idle` are those of them that had nothing to run on.
pub fn answer(
    gates: &[&Entry],
    idle: &[&Entry],
    selection: &Selection,
    assessment: &Assessment,
) -> Vec<Answered> {
    let questions = gates.iter().map(|entry| entry.remediation.question).sorted().dedup();
    let answer = |question: Question| {
        let own = gates.iter().filter(|entry| entry.remediation.question == question);
        let ids = own.map(|entry| entry.id()).collect_vec();
        let blocking =
            assessment.findings.iter().filter(|it| it.blocks_upgrade && ids.contains(&&*it.id));
        let failed_checks = blocking.map(|finding| finding.id.clone()).unique().collect_vec();
        let gaps = assessment
            .not_checked
            .iter()
            .filter(|gap| gap.ids.iter().any(|id| ids.contains(&&**id)));
        let is_left_out = |id: &&str| selection.narrows(id) || idle.iter().any(|it| it.id() == *id);
        Answered {
            id: question,
            question: question.text(),
            answer: if !failed_checks.is_empty() {
                Reply::Failed
            } else if gaps.clone().next().is_some() || ids.iter().any(is_left_out) {
                Reply::NotRead
            } else {
                Reply::Passed
            },
            failed_checks,
            not_read: gaps.clone().map(ToString::to_string).unique().collect(),
            commands: gaps.filter_map(|gap| gap.command.clone()).unique().collect(),
        }
    };
    questions.map(answer).collect()
}
