//! Finds known failures in OpenShift clusters, fixes them, proves it, and can undo it.
//!
//! `collect` turns sources into `facts`. `checks` turn facts into findings and a `plan`, with no
//! I/O. `apply` runs plans under a journal. `docs/architecture.md` has the rest.

mod access;
mod apply;
mod checks;
mod cli;
mod collect;
mod docker_config;
mod env_file;
mod facts;
mod hosts_file;
mod inventory;
mod logs;
mod mask;
mod pki;
mod plan;
mod program;
mod release;
mod report;
mod shell;
mod yaml;

fn main() -> std::process::ExitCode {
    cli::main()
}
