//! A check that is one function, with a fix that is one more.

use anyhow::{Context, Result};

use crate::{
    engine::{Check, Finding, PlanOptions},
    model::{Cx, Kind, Need, ObjectRef, Unknown},
    plan::{Plan, StageKind, Step, Task},
};

type Detect = fn(Cx) -> Result<Vec<Finding>, Unknown>;

pub struct Simple {
    needs: &'static [Need],
    detect: Detect,
    fix: Option<Fix>,
}

/// Changes what an operator takes as input, for one subject at a time.
pub struct Fix {
    pub title: &'static str,
    pub undo_breaks: &'static str,
    /// What the guards read besides the check's own needs.
    pub also_uses: &'static [Need],
    /// The steps for the finding with this subject. An error leaves it to the runbook, and says why.
    pub steps: fn(Cx, &str) -> Result<Vec<Step>>,
}

impl Simple {
    pub const fn new(needs: &'static [Need], detect: Detect) -> Self {
        Self { needs, detect, fix: None }
    }

    pub const fn fixed_by(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

impl Check for Simple {
    fn needs(&self) -> &'static [Need] {
        self.needs
    }

    fn also_uses(&self) -> &'static [Need] {
        self.fix.as_ref().map_or(&[], |fix| fix.also_uses)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        (self.detect)(cx)
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let Some(fix) = &self.fix else { return Plan::default() };
        let mut plan = Plan::new(fix.undo_breaks);
        let tasks = findings.iter().filter_map(|Finding { subject, .. }| {
            // A rollback in the middle of the operator's work would only start more of it.
            Some(
                Task::new(subject, plan.unless_declined(subject, (fix.steps)(cx, subject))?)
                    .broken_before(true),
            )
        });
        let tasks = tasks.collect();
        plan.repair(fix.title, StageKind::OneAtATime, tasks);
        plan
    }
}

/// The object that a finding is about.
pub fn object_called<'a, K: Kind>(cx: Cx<'a>, subject: &str) -> Result<(ObjectRef, &'a K)> {
    let mut parts = subject.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let object = K::RESOURCE.object(parts.next().filter(|_| K::RESOURCE.is_namespaced), name);
    let found = cx.find(&object)?.with_context(|| format!("{object} does not exist"))?;
    Ok((object, found))
}
