//! Follows an operator of OpenShift 4 until it reports that it has acted on a change.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::DirectStep;
use crate::{
    apply::{RunEvent, StopRequest, runner::Runner},
    model::GaveUp,
    plan::Watch,
};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// Each look may list every node.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const SIGNAL_PAUSE: Duration = Duration::from_millis(100);

impl DirectStep for Watch {
    /// A rollout may take hours, so the time limit counts from the last sign of progress.
    fn run(&self, runner: &Runner, stop: &StopRequest) -> Result<()> {
        let (goal, limit) = (&self.goal, runner.settings.rollout_timeout);
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        let (mut states, mut progressed_at) = (Vec::new(), started);
        loop {
            // The API is away for a moment whenever a master reboots.
            let facts = runner.places.site.look_up(goal.queries());
            let state = match facts.and_then(|facts| goal.check(facts.cx())) {
                Ok(()) => return Ok(()),
                Err(error) if error.is::<GaveUp>() => return Err(error),
                Err(error) => format!("{error:#}"),
            };
            if !states.contains(&state) {
                let subject = &format!("  after {} s", started.elapsed().as_secs());
                runner.prompter.on_event(RunEvent::Step { subject, description: &state });
                states.push(state.clone());
                progressed_at = Instant::now();
            }
            ensure!(
                progressed_at.elapsed() < limit,
                "gave up after {} s without progress, waiting until {goal}: {state}",
                limit.as_secs()
            );
            let next_look = Instant::now() + pause.min(limit);
            while Instant::now() < next_look {
                stop.check()?;
                thread::sleep(pause.min(SIGNAL_PAUSE));
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}
