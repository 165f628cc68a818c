//! The built binary against the lab's real API servers, kubelets, systemd and sshd.
#![allow(clippy::unwrap_used)]

mod authorities;
mod certificates;
#[path = "../../common/mod.rs"]
mod common;
mod core_classes;
mod faults;
mod harness;
mod host_checks;
mod installer;
mod races;
mod runbook;
mod running;
mod shims;
mod sosreports;
mod sources;
mod terminal;
mod undo;
mod upgrade;
mod uppercase_cn;
