//! Reloads a systemd unit.

use anyhow::{Context, Result};

use super::DirectStep;
use crate::{
    access::Request,
    apply::{StopRequest, runner::Runner},
    plan::Reload,
};

impl DirectStep for Reload {
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let Self { host, unit } = self;
        runner.mark_changed();
        let request = |state| Request::ReloadUnit { state, unit: unit.clone() };
        runner.places.perform(Some(host), request).with_context(|| {
            format!("{unit} did not reload on {host}; see `journalctl -u {unit}` there")
        })
    }
}
