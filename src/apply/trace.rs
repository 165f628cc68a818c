//! The line that `-v` prints for each step.

use std::time::Instant;

use anyhow::Result;

use super::signals::Stopped;
use crate::plan::Step;

/// Calls `work`, then logs how it ended. `phase` is `run` or `rollback`.
///
/// The error is not logged, because it may quote a host's output. The step's description is the one
/// in the preview, which holds no secret.
pub fn traced<T>(
    phase: &str,
    subject: &str,
    step: &Step,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let started = Instant::now();
    let ended = work();
    let result = match &ended {
        Ok(_) => "ok",
        Err(error) if error.is::<Stopped>() => "stopped",
        Err(_) => "failed",
    };
    tracing::info!(phase, subject, description = step.to_string(), result, elapsed = ?started.elapsed(), "step");
    ended
}

#[cfg(test)]
mod tests {
    use std::fs;

    use anyhow::anyhow;

    use super::*;
    use crate::plan::{Action, Edit, FileRef};

    #[test]
    fn a_step_is_logged_with_its_result_and_without_content_or_error() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish();
        let edit = Edit::Write { text: "hunter2".into() };
        let step = Action::edit_file(FileRef::own("/etc/a"), edit).into();
        tracing::subscriber::with_default(subscriber, || {
            traced("run", "m1", &step, || Ok(())).unwrap();
            traced::<()>("run", "m1", &step, || Err(Stopped.into())).unwrap_err();
            traced::<()>("run", "m1", &step, || Err(anyhow!("hunter2"))).unwrap_err();
        });

        let log = fs::read_to_string(log.path()).unwrap();
        assert!(!log.contains("hunter2"), "{log}");
        assert_eq!(log.lines().count(), 3, "{log}");
        for (line, result) in log.lines().zip(["ok", "stopped", "failed"]) {
            let fields = format!(r#"subject="m1" description="{step}" result="{result}" elapsed="#);
            assert!(line.contains(&fields), "{line}");
        }
    }
}
