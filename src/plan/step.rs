//! A step of a plan: an action of any kind, with what follows from it in this plan.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Action, EditFile, Risk,
    steps::{Reverse, Target},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub impacts: Vec<Impact>,
}

/// What follows from a step, beyond what it does itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    WeakensPolicy(String),
    /// What the playbooks of the running release can no longer do, as a sentence.
    BreaksPlaybooks(String),
    /// What an administrator may have set on purpose, and the step changes, as a sentence.
    Overrules(String),
    /// What `undo` cannot take back, as a sentence.
    Irreversible(String),
    RestartsLater {
        host: String,
        service: String,
    },
    /// An operator restarts the service on these hosts, one at a time.
    RestartsInTurn {
        hosts: Vec<String>,
        service: String,
    },
    /// An operator drains and reboots these hosts, `at_once` at a time.
    RebootsInTurn {
        hosts: Vec<String>,
        at_once: usize,
    },
    /// A statement in the administrator's name. It must be asked for by id, and is shown first.
    Attests(String),
}

impl Action {
    pub fn with(self, impacts: impl IntoIterator<Item = Impact>) -> Step {
        Step { action: self, impacts: impacts.into_iter().collect() }
    }
}

impl Impact {
    fn risk(&self) -> Risk {
        match self {
            Self::Irreversible(_) => Risk::Irreversible,
            Self::WeakensPolicy(_)
            | Self::BreaksPlaybooks(_)
            | Self::Overrules(_)
            | Self::RestartsLater { .. }
            | Self::RestartsInTurn { .. }
            | Self::RebootsInTurn { .. }
            | Self::Attests(_) => Risk::Disruptive,
        }
    }

    pub fn restarts_kubelet(host: &str) -> Self {
        Self::RestartsLater {
            host: host.to_owned(),
            service: "the kubelet (indirectly)".to_owned(),
        }
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        action.with([])
    }
}

impl Step {
    pub fn risk(&self) -> Risk {
        self.impacts.iter().map(Impact::risk).fold(self.action.kind().risk(), Risk::max)
    }

    /// The hosts on which the step changes something.
    pub fn hosts(&self) -> Vec<&str> {
        let hosts = self.targets().into_iter().filter_map(|target| match target {
            Target::Host(host) | Target::Service { host, .. } => Some(host),
            Target::Local | Target::Api => None,
        });
        hosts.collect()
    }

    /// Whether it changes only a file on the machine that ocp-fix runs on.
    pub fn is_local(&self) -> bool {
        self.targets() == [Target::Local]
    }

    /// Whether it changes an API object. Deleting a pod and approving a request both count.
    pub fn uses_api(&self) -> bool {
        self.targets().contains(&Target::Api)
    }

    pub fn only_reads(&self) -> bool {
        self.targets().is_empty()
    }

    fn targets(&self) -> Vec<Target<'_>> {
        self.action.kind().targets()
    }

    /// How a rollback restores what the step changed. `None` if it restores nothing.
    pub fn reverse(&self) -> Option<String> {
        match self.action.kind().reverse() {
            Reverse::Restore(how) | Reverse::RestorePartly { how, .. } => Some(how),
            Reverse::Impossible(_)
            | Reverse::RunAgain
            | Reverse::CheckAgain
            | Reverse::NotNeeded => None,
        }
    }

    /// What remains after the step is undone.
    pub fn lasting_effect(&self) -> Option<&str> {
        match self.action.kind().reverse() {
            Reverse::RestorePartly { remains, .. } | Reverse::Impossible(remains) => Some(remains),
            Reverse::Restore(_) | Reverse::RunAgain | Reverse::CheckAgain | Reverse::NotNeeded => {
                self.impacts.iter().find_map(|impact| match impact {
                    Impact::Irreversible(effect) => Some(effect.as_str()),
                    _ => None,
                })
            }
        }
    }

    /// Whether it makes a service load the changes before it.
    pub fn loads_changes(&self) -> bool {
        matches!(self.action.kind().reverse(), Reverse::RunAgain)
    }

    pub fn is_repeated_in_rollback(&self) -> bool {
        matches!(self.action.kind().reverse(), Reverse::RunAgain | Reverse::CheckAgain)
    }

    pub fn file_edit(&self) -> Option<&EditFile> {
        match &self.action {
            Action::EditFile(edit) => Some(edit),
            _ => None,
        }
    }

    pub fn starts_kubelet(&self) -> bool {
        matches!(&self.action, Action::Restart(restart) if restart.starts_kubelet())
    }

    /// The hosts on which something restarts because of this step, and what.
    pub fn restarts(&self) -> Vec<(&str, String)> {
        let now = self.targets().into_iter().filter_map(|target| match target {
            Target::Service { host, name } => Some((host, name)),
            Target::Local | Target::Host(_) | Target::Api => None,
        });
        let later = self.impacts.iter().flat_map(|impact| match impact {
            Impact::RestartsLater { host, service } => vec![(host.as_str(), service.clone())],
            Impact::RestartsInTurn { hosts, service } => {
                hosts.iter().map(|host| (host.as_str(), service.clone())).collect()
            }
            Impact::RebootsInTurn { hosts, at_once } => {
                let what = format!("the machine (a drain and a reboot, {at_once} at a time)");
                hosts.iter().map(|host| (host.as_str(), what.clone())).collect()
            }
            Impact::WeakensPolicy(_)
            | Impact::BreaksPlaybooks(_)
            | Impact::Overrules(_)
            | Impact::Irreversible(_)
            | Impact::Attests(_) => Vec::new(),
        });
        now.chain(later).collect()
    }

    /// How many of the hosts in [`Self::restarts`] can be down together, if not all.
    pub fn restarts_at_once(&self) -> Option<usize> {
        self.impacts.iter().find_map(|impact| match impact {
            Impact::RebootsInTurn { at_once, .. } => Some(*at_once),
            Impact::RestartsInTurn { .. } => Some(1),
            _ => None,
        })
    }

    pub fn attestations(&self) -> impl Iterator<Item = &str> {
        self.impacts.iter().filter_map(|impact| match impact {
            Impact::Attests(statement) => Some(statement.as_str()),
            _ => None,
        })
    }

    /// What it weakens or breaks, in words.
    pub fn weakenings(&self) -> impl Iterator<Item = &str> {
        self.impacts.iter().filter_map(|impact| match impact {
            Impact::WeakensPolicy(how) | Impact::BreaksPlaybooks(how) | Impact::Overrules(how) => {
                Some(how.as_str())
            }
            _ => None,
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.action.kind().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::{Kind, Node},
        plan::{Condition, Edit, FileRef, Service},
    };

    fn label() -> Action {
        Action::label(Node::named("n1"), "a", "b")
    }

    fn restart() -> Action {
        Action::restart("n1", Service::Unit("docker".into()))
    }

    #[test]
    fn an_impact_raises_the_risk_of_a_step() {
        assert_eq!(label().with([]).risk(), Risk::Safe);
        assert_eq!(label().with([Impact::restarts_kubelet("n1")]).risk(), Risk::Disruptive);
        assert_eq!(restart().with([]).risk(), Risk::Disruptive);
        assert_eq!(
            restart().with([Impact::Irreversible("It stays.".into())]).risk(),
            Risk::Irreversible
        );
    }

    #[test]
    fn a_step_says_what_it_changes() {
        let edit = Action::edit_file(FileRef::own("hosts"), Edit::RepairInventory);
        let wait = Condition::Heartbeats(vec!["n1".into()]).into();
        let steps = [edit, restart(), label(), wait].map(Step::from);
        assert_eq!(steps.each_ref().map(Step::is_local), [true, false, false, false]);
        assert_eq!(steps.each_ref().map(Step::hosts), [vec![], vec!["n1"], vec![], vec![]]);
        assert_eq!(steps.each_ref().map(Step::uses_api), [false, false, true, false]);
    }
}
