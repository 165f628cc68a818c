use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Set once the run is asked to stop, which it does between steps.
#[derive(Clone, Default)]
pub struct StopRequest(pub(super) Arc<AtomicBool>);

#[derive(Debug, thiserror::Error)]
#[error("stopped on request")]
pub struct Stopped;

impl StopRequest {
    /// From here on, signals no longer end the process.
    pub fn catch_signals(&self) -> Result<()> {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, self.0.clone())?;
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.0.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}
