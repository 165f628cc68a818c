//! ocp-fix's own rule in a host's running firewall.

use anyhow::{Context, Result};

use super::places::Places;
use crate::{
    access::{Probe, Request},
    journal::State,
    plan::FirewallRule,
};

pub const OPEN: &str = "open";

impl Places<'_> {
    pub(super) fn state_of_firewall_rule(&self, rule: &FirewallRule) -> Result<State> {
        let look = || {
            let (machine, state) = self.machine(Some(&rule.host))?;
            let requests =
                [Request::WaitForLock { state }, Request::Probe(Probe::FirewallRule(rule.port))];
            let [settled, found] = machine.ask(requests)?;
            settled.output().and(found.optional())
        };
        let found = look().with_context(|| format!("cannot look for {rule}"))?;
        Ok(found.map(|_| OPEN.to_owned()))
    }

    pub(super) fn set_firewall_rule(&self, rule: &FirewallRule, is_open: bool) -> Result<()> {
        let request = |state| Request::SetFirewallRule { state, port: rule.port, is_open };
        self.perform(Some(&rule.host), request).with_context(|| format!("cannot change {rule}"))
    }
}
