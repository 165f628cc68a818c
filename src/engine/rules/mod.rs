//! Checks that need no Rust: conditions in CEL, in the front matter of a runbook.

mod cel;
mod hosts;
mod inventory;
mod objects;
mod place;
mod rule;
mod run;
mod spec;
mod steps;

use anyhow::Result;
use itertools::Itertools;

pub use self::{
    cel::Evaluator,
    inventory::{VariableCondition, View},
    spec::RuleSpec,
};
use self::{
    place::Place,
    rule::{Rule, Subjects},
    run::Run,
};
use super::{Check, Finding, PlanOptions, Remediation, subjects};
use crate::{
    model::{Cx, Host, Kind, Need, Node, Unknown},
    plan::{Plan, StageKind, Task},
};

/// The rules of one runbook. The first that holds for a subject makes its finding and its fix.
pub struct RuleCheck {
    rules: Vec<Rule>,
    needs: &'static [Need],
    fix: String,
}

impl RuleCheck {
    pub fn compile(remediation: &Remediation) -> Result<Self> {
        let place = Place::new(&remediation.origin(), &remediation.front_matter).at("rules");
        let major = remediation.releases.and_then(|it| {
            (it.has_major(3) != it.has_major(4)).then_some(if it.has_major(3) { 3 } else { 4 })
        });
        let rules = remediation.rules.iter().enumerate();
        let rules: Vec<_> =
            rules.map(|(at, spec)| Rule::compile(spec, &place.at(at), major)).try_collect()?;
        let mut needs = rules.iter().flat_map(|rule| rule.needs.clone()).collect_vec();
        needs.dedup();
        let fix = remediation.fix.clone().unwrap_or_else(|| "Change each object".to_owned());
        Ok(Self { rules, needs: needs.leak(), fix })
    }
}

impl Check for RuleCheck {
    fn needs(&self) -> &'static [Need] {
        self.needs
    }

    /// OpenShift 4 has no inventory, and its hosts are not read.
    fn can_judge(&self, cx: Cx) -> bool {
        cx.major() == 3 || self.rules.iter().any(|it| matches!(it.subjects, Subjects::Objects(_)))
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        self.rules.iter().any(|rule| match rule.subjects {
            Subjects::Hosts(role) => role.includes(host),
            Subjects::Objects(kind) => {
                *kind.resource == Node::RESOURCE && cx.covers(Node::NEED, host)
            }
            Subjects::Variables(_) => false,
        })
    }

    fn awaits_controller(&self) -> bool {
        let reads_status = |rule: &Rule| rule.when.reads.get("object")?.get("status").map(drop);
        self.rules.iter().any(|rule| reads_status(rule).is_some() || !rule.lists.is_empty())
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(self.rules.iter().flat_map(|rule| Run::new(rule, cx).findings()).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The rule finds the fault again.");
        if self.rules.iter().all(|rule| rule.steps.is_empty()) {
            return plan;
        }
        let chosen = subjects(findings);
        let found = self.rules.iter().flat_map(|rule| Run::new(rule, cx).steps(&chosen));
        let tasks =
            found.unique_by(|(subject, _)| subject.clone()).filter_map(|(subject, steps)| {
                let steps = plan.unless_declined(&subject, steps).filter(|it| !it.is_empty())?;
                Some(Task::new(&subject, steps))
            });
        let tasks = tasks.collect();
        plan.repair(&self.fix, StageKind::OneAtATime, tasks);
        plan
    }
}
