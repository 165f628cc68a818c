//! What a check has to implement.

use std::collections::HashSet;

use super::{Choice, Finding, PlanOptions};
use crate::{
    model::{Cx, Host, Need, Unknown},
    plan::Plan,
};

/// The code behind one file of `remediations/`. It reads facts only through [`Cx`].
pub trait Check: Sync {
    /// What to collect for detection. Where some of it is missing, the check is listed as not checked.
    fn needs(&self) -> &'static [Need];

    /// Findings for whatever is known. Every gap that `cx` meets is listed as not checked.
    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown>;

    /// What else to collect, for the plan or for details of the findings.
    fn also_uses(&self) -> &'static [Need] {
        &[]
    }

    /// False for a change that is made only on request, while there is no such request.
    fn is_asked_for(&self, _cx: Cx) -> bool {
        true
    }

    /// False where no state can show the failure, so that only a log can.
    fn can_judge(&self, _cx: Cx) -> bool {
        true
    }

    /// Whether this host could be the subject of a finding. Only such a host is shown as passed.
    fn judges(&self, cx: Cx, host: &Host) -> bool {
        self.needs().first().is_some_and(|need| cx.covers(*need, host))
    }

    /// False where the state shows only some causes, so that no finding does not disprove a log.
    fn refutes_logs(&self) -> bool {
        true
    }

    /// True if a finding may outlast its fix, until a controller has reacted.
    fn awaits_controller(&self) -> bool {
        false
    }

    fn choices(&self, _cx: Cx, _findings: &[&Finding]) -> Vec<Choice> {
        Vec::new()
    }

    /// A finding that the plan does not cover is fixed by hand, from the runbook.
    ///
    /// If `cx` meets a read that failed, the plan is refused.
    fn plan(&self, _cx: Cx, _findings: &[&Finding], _options: &PlanOptions) -> Plan {
        Plan::default()
    }
}

pub fn subjects<'a>(findings: &[&'a Finding]) -> HashSet<&'a str> {
    findings.iter().map(|finding| finding.subject.as_str()).collect()
}
