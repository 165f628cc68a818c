//! Restarts a controller's pod by deleting it.

use anyhow::Result;

use super::DirectStep;
use crate::{
    apply::{StopRequest, runner::Runner},
    plan::DeletePod,
};

impl DirectStep for DeletePod {
    /// A pod that is already gone is not an error.
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        runner.mark_changed();
        runner.places.delete(&self.pod)
    }
}
