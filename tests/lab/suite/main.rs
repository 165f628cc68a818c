//! The built binary against the lab's real API servers, kubelets, systemd and sshd.
#![allow(clippy::unwrap_used)]

#[path = "../../common/mod.rs"]
mod common;
mod core_classes;
mod faults;
mod harness;
mod installer;
mod races;
mod runbook;
mod shims;
mod sources;
mod terminal;
mod uppercase_cn;
