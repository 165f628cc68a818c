//! Opens a UDP port in a host's running firewall.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{firewall::OPEN, places::Staged, runner::Runner},
    journal::Place,
    plan::OpenPort,
};

impl ChangeStep for OpenPort {
    fn places(&self) -> Vec<Place> {
        vec![Place::FirewallRule(self.rule.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let after = Some(OPEN.to_owned());
        runner.change_to(fix, Place::FirewallRule(self.rule.clone()), after)
    }
}
