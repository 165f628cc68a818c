//! What a check has to implement.

use std::collections::HashSet;

use super::{Choice, Finding, PlanOptions};
use crate::{
    model::{Facts, Host, Need},
    plan::Plan,
};

/// The code behind one file of `remediations/`.
pub trait Check: Sync {
    /// What detection reads. Where some of it is missing, the check is listed as not checked.
    fn needs(&self) -> &'static [Need];

    /// Findings for whatever is known.
    fn detect(&self, facts: &Facts) -> Vec<Finding>;

    /// What makes the findings or the plan better, though detection does without it.
    fn also_uses(&self) -> &'static [Need] {
        &[]
    }

    /// False where no state has a say, so that only a log can show the class.
    fn can_judge(&self, _facts: &Facts) -> bool {
        true
    }

    /// Whether this host could be the subject of a finding. Only such a host is shown as passed.
    fn judges(&self, facts: &Facts, host: &Host) -> bool {
        let first = self.needs().first();
        first.is_some_and(|need| facts.covers(*need, host))
    }

    /// False where the state shows only some causes, so that its silence does not refute a log.
    fn refutes_logs(&self) -> bool {
        true
    }

    fn choices(&self, _facts: &Facts, _findings: &[&Finding]) -> Vec<Choice> {
        Vec::new()
    }

    /// A finding that the plan does not cover is fixed by hand, from the runbook.
    fn plan(&self, _facts: &Facts, _findings: &[&Finding], _options: &PlanOptions) -> Plan {
        Plan::default()
    }
}

pub fn subjects<'a>(findings: &[&'a Finding]) -> HashSet<&'a str> {
    findings.iter().map(|finding| finding.subject.as_str()).collect()
}
