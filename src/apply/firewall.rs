//! ocp-fix's own rule in a host's running firewall.

use anyhow::{Context, Result};

use super::places::Places;
use crate::{
    access::{Probe, Request},
    journal::State,
    plan::Opening,
};

pub const OPEN: &str = "open";

impl Places<'_> {
    pub(super) fn state_of_opening(&self, opening: &Opening) -> Result<State> {
        let look = || {
            let (machine, state) = self.machine(Some(&opening.host))?;
            let requests =
                [Request::Settle { state }, Request::Probe(Probe::Opening(opening.port))];
            let [settled, rule] = machine.ask(requests)?;
            settled.output().and(rule.optional())
        };
        let rule = look().with_context(|| format!("cannot look for {opening}"))?;
        Ok(rule.map(|_| OPEN.to_owned()))
    }

    pub(super) fn set_opening(&self, opening: &Opening, is_open: bool) -> Result<()> {
        let request = |state| Request::SetOpening { state, port: opening.port, is_open };
        self.perform(Some(&opening.host), request)
            .with_context(|| format!("cannot change {opening}"))
    }
}
