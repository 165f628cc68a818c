//! Confirms that a safeguard has no objection.

use anyhow::Result;

use super::DirectStep;
use crate::{
    apply::{StopRequest, runner::Runner},
    plan::Require,
};

impl DirectStep for Require {
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        runner.require(&self.safeguard)
    }
}
