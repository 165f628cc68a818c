//! The code of the `ocp-fix` binary. It is not a library for other programs, and may change in any
//! release. `docs/architecture.md` describes it.
#![doc(hidden)]

mod access;
mod apply;
mod checks;
mod cli;
mod diagnose;
mod engine;
mod formats;
mod journal;
mod model;
mod plan;
mod report;
mod sources;

pub use cli::main;
