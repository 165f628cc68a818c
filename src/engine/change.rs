//! What has changed between two scans. It works on JSON reports, so one side may be long ago.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Finding, Narrowing, Severity};
use crate::{
    diagnose::UNRECOGNISED,
    model::{Release, Source},
};

/// What a comparison needs of a JSON report. An older report lacks some of it.
#[derive(Deserialize)]
pub struct Recorded {
    pub cluster: Identity,
    pub collected_at: Timestamp,
    pub complete: bool,
    sources: BTreeMap<String, serde_json::Value>,
    checked: HashSet<String>,
    findings: Vec<Seen>,
    #[serde(default)]
    accepted: Vec<Seen>,
    not_checked: Vec<Unread>,
    #[serde(default)]
    selection: Narrowing,
    #[serde(default)]
    state: State,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub release: Option<Release>,
    pub upgrade_to: Option<Release>,
    pub ca: Option<String>,
    pub id: Option<String>,
}

/// A finding, whether or not it is accepted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    pub id: String,
    pub subject: String,
    pub severity: Severity,
    pub summary: String,
    pub blocks_upgrade: bool,
    #[serde(default, skip_serializing)]
    log_only: bool,
}

#[derive(Deserialize)]
struct Unread {
    subject: String,
    reason: String,
    ids: Vec<String>,
    failed: bool,
}

/// Facts in words, by area, such as `nodes`.
pub type State = BTreeMap<String, Area>;

#[derive(Default, Serialize, Deserialize)]
pub struct Area {
    /// What is not among the values does not exist.
    pub complete: bool,
    pub values: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Noted {
    #[serde(flatten)]
    pub finding: Seen,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct FactChange {
    pub area: String,
    pub name: String,
    /// `None` if it did not exist.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Changes {
    pub new: Vec<Noted>,
    pub worse: Vec<Noted>,
    pub better: Vec<Noted>,
    pub gone: Vec<Noted>,
    /// The second scan lacks them, and could not have found them.
    pub not_checked: Vec<Noted>,
    pub unchanged: usize,
    pub facts: Vec<FactChange>,
}

impl Seen {
    fn weight(&self) -> (Severity, bool) {
        (self.severity, self.blocks_upgrade)
    }

    fn noted(&self, note: Option<String>) -> Noted {
        Noted { finding: self.clone(), note }
    }
}

/// More severe, or newly in the way of an upgrade.
fn is_worse((severity, blocks): (Severity, bool), earlier: &Seen) -> bool {
    severity > earlier.severity || (blocks && !earlier.blocks_upgrade)
}

impl Identity {
    /// A CA is no proof of this, since extending it changes its fingerprint.
    pub fn is_other_than(&self, id: Option<&str>) -> bool {
        self.id.as_deref().zip(id).is_some_and(|(own, other)| own != other)
    }
}

impl Recorded {
    fn all(&self) -> impl Iterator<Item = &Seen> {
        self.findings.iter().chain(&self.accepted)
    }

    fn by_name(&self) -> HashMap<(&str, &str), &Seen> {
        self.all().map(|it| ((&*it.id, &*it.subject), it)).collect()
    }

    /// Marks the findings that this report has, and no less serious. One that was only accepted is new.
    pub fn mark_known(&self, findings: &mut [Finding]) {
        let known: HashMap<_, _> =
            self.findings.iter().map(|it| ((&it.id, &it.subject), it)).collect();
        for finding in findings {
            let weight = (finding.severity, finding.blocks_upgrade);
            let earlier = known.get(&(&finding.id, &finding.subject));
            finding.is_in_baseline = earlier.is_some_and(|it| !is_worse(weight, it));
        }
    }

    pub fn changes_to(&self, after: &Self) -> Changes {
        let (old, new) = (self.by_name(), after.by_name());
        let mut changes = Changes { facts: self.fact_changes_to(after), ..Changes::default() };
        for finding in &after.findings {
            let Some(earlier) = old.get(&(&finding.id, &finding.subject)) else {
                let blindness = self.blindness_to(finding, after);
                changes.new.push(
                    finding.noted(blindness.map(|it| format!("It was not checked before: {it}"))),
                );
                continue;
            };
            let blocked = if earlier.blocks_upgrade { "blocked" } else { "did not block" };
            let was =
                Some(format!("It was {}, and {blocked} an upgrade.", earlier.severity.name()));
            if is_worse(finding.weight(), earlier) {
                changes.worse.push(finding.noted(was));
            } else if finding.weight() == earlier.weight() {
                changes.unchanged += 1;
            } else {
                changes.better.push(finding.noted(was));
            }
        }
        for finding in self.all().filter(|it| !new.contains_key(&(&it.id, &it.subject))) {
            match after.blindness_to(finding, self) {
                None => changes.gone.push(finding.noted(None)),
                reason => changes.not_checked.push(finding.noted(reason)),
            }
        }
        changes
    }

    /// Why this scan could not have made a finding of `other`.
    fn blindness_to(&self, finding: &Seen, other: &Self) -> Option<String> {
        let Seen { id, subject, log_only, .. } = finding;
        let is_past = |target| self.cluster.release.is_some_and(|release| release >= target);
        let has_same_target = match (self.cluster.upgrade_to, other.cluster.upgrade_to) {
            (None, Some(reached)) => is_past(reached),
            (own, others) => own == others,
        };
        let is_of_logs = |gap: &Unread| {
            gap.subject == Source::Logs.name() || gap.ids.iter().any(|id| id == UNRECOGNISED)
        };
        let has_logs = self.sources.contains_key(Source::Logs.name())
            && !self.not_checked.iter().any(is_of_logs);
        if *log_only && !has_logs {
            Some("only a log shows it, and no log was given, or one was not understood".to_owned())
        } else if !self.checked.contains(id) {
            Some("the check was left out, or does not apply to this release".to_owned())
        } else if self.selection.leaves_out(id, subject) {
            Some("left out by --skip or --limit".to_owned())
        } else if !has_same_target {
            Some("the two scans differ in --upgrade-to".to_owned())
        } else {
            let mut gaps = self.not_checked.iter().filter(|gap| !log_only && gap.ids.contains(id));
            let gap =
                gaps.find(|gap| !self.is_of_another_node(gap, subject) && !other.did_without(gap))?;
            Some(format!("{}: {}", gap.subject, gap.reason))
        }
    }

    /// A finding for one host does not depend on the facts of another node. It may on a master's.
    fn is_of_another_node(&self, gap: &Unread, subject: &str) -> bool {
        let roles_of = |name: &str| self.state.get("hosts")?.values.get(name);
        gap.subject != subject
            && roles_of(subject).is_some()
            && roles_of(&gap.subject).is_some_and(|roles| roles == "node")
    }

    /// This scan has left the same whole source out, so its findings do not depend on that.
    fn did_without(&self, gap: &Unread) -> bool {
        let is_left_out = |it: &Unread| !it.failed && it.subject == gap.subject;
        Source::ALL.iter().any(|source| source.name() == gap.subject)
            && !gap.failed
            && self.not_checked.iter().any(is_left_out)
    }

    fn fact_changes_to(&self, after: &Self) -> Vec<FactChange> {
        let areas =
            self.state.iter().filter_map(|(area, old)| Some((area, old, after.state.get(area)?)));
        let changes = areas.flat_map(|(area, old, new)| {
            old.values.keys().merge(new.values.keys()).dedup().filter_map(|name| {
                let (before, after) =
                    (old.values.get(name).cloned(), new.values.get(name).cloned());
                let is_known =
                    (before.is_some() || old.complete) && (after.is_some() || new.complete);
                (is_known && before != after).then(|| FactChange {
                    area: area.clone(),
                    name: name.clone(),
                    before,
                    after,
                })
            })
        });
        changes.collect()
    }

    pub fn has_state(&self) -> bool {
        !self.state.is_empty()
    }
}
