//! How each fix ended.

use serde::{Deserialize, Serialize};

use crate::{
    engine::{Assessment, Finding},
    plan::{Preview, Risk},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Fixed,
    /// The user chose to ease only the symptom, so the finding stays.
    Relieved,
    Undone,
    /// `undo` can restore nothing of it.
    Irreversible,
    /// By `--dry-run`.
    Shown,
    /// The user did not choose it.
    Skipped,
    /// It waits until its cause is fixed, or until a later upgrade is next.
    Deferred,
    Manual,
    /// Nothing was changed.
    Refused,
    Failed,
    /// Stopped on request.
    Unfinished,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Refused | Self::Failed | Self::Unfinished)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Relieved => "relieved",
            Self::Undone => "undone",
            Self::Irreversible => "irreversible",
            Self::Shown => "shown",
            Self::Skipped => "skipped",
            Self::Deferred => "deferred",
            Self::Manual => "manual",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Unfinished => "unfinished",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct FixReport {
    pub id: String,
    pub outcome: Outcome,
    pub subjects: Vec<String>,
    pub risk: Risk,
    pub reasons: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Preview>,
    /// The command that gives the user a kubeconfig with the renewed certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubeconfig_command: Option<String>,
}

impl FixReport {
    pub fn new(id: &str, outcome: Outcome, findings: &[&Finding]) -> Self {
        Self {
            id: id.to_owned(),
            outcome,
            subjects: findings.iter().map(|finding| finding.subject.clone()).collect(),
            risk: findings.iter().map(|finding| finding.fix).max().unwrap_or_default(),
            reasons: Vec::new(),
            plan: None,
            kubeconfig_command: None,
        }
    }

    pub fn because(mut self, reasons: impl IntoIterator<Item = String>) -> Self {
        self.reasons.extend(reasons);
        self
    }
}

/// What `apply`, `resume` or `undo` did.
#[derive(Debug, Default)]
pub struct Summary {
    /// `None` if there is no journal.
    pub run: Option<String>,
    /// Whether this command changed or restarted anything.
    pub changed: bool,
    /// Whether `undo` would restore anything.
    pub can_be_undone: bool,
    pub fixes: Vec<FixReport>,
    /// Why the command as a whole did not go ahead.
    pub refusal: Option<String>,
    /// The hosts on which a temporary loosening is still in effect.
    pub loosened: Vec<String>,
    /// The run that loosened them, if it is another one, whose lock this one has broken.
    pub loosened_by: Option<String>,
    /// What the scan at the start found.
    pub assessment: Assessment,
}

impl Summary {
    pub fn is_success(&self) -> bool {
        self.refusal.is_none()
            && self.loosened.is_empty()
            && !self.fixes.iter().any(|fix| fix.outcome.is_failure())
    }
}
