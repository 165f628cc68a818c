//! The tests that need no lab. They are one program, so that they are linked only once.
#![allow(clippy::unwrap_used)]

mod anonymise;
mod certificates;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod config;
mod corpus;
mod host_logs;
mod hostile;
mod inventory;
mod inventory_fixes;
mod layers;
mod logs;
mod mistakes;
mod packaging;
mod pastes;
mod paths;
mod reports;
mod rules;
mod scale;
mod secrets;
mod shims;
mod snapshots;
mod unknown_release;
