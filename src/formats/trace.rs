//! The lines of `-v` and `-vv`.

use std::{
    fmt::Display,
    io, iter,
    process::{Command, Output},
    time::Instant,
};

use itertools::Itertools;

/// Does `work`, and logs its result and time. `-vv` also logs its start.
///
/// Neither `what` nor the text from `result` may hold a secret, or output that could.
pub fn timed<T>(
    what: impl Display,
    work: impl FnOnce() -> T,
    result: impl FnOnce(&T) -> String,
) -> T {
    tracing::debug!("{what}: started");
    let start = Instant::now();
    let outcome = work();
    tracing::info!("{what}: {} ({} ms)", result(&outcome), start.elapsed().as_millis());
    outcome
}

/// For work whose error may quote a secret.
pub fn ok_or_failed<T, E>(result: &Result<T, E>) -> String {
    if result.is_ok() { "ok" } else { "failed" }.to_owned()
}

/// Runs a program whose arguments hold no secret.
pub fn output(command: &mut Command) -> io::Result<Output> {
    let words = iter::once(command.get_program()).chain(command.get_args());
    let what = format!("run {}", words.map(|word| word.display()).join(" "));
    let result = |output: &io::Result<Output>| match output {
        Ok(output) => output.status.to_string(),
        Err(error) => error.to_string(),
    };
    timed(what, || command.output(), result)
}
