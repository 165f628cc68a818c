//! The built binary on OpenShift 4: on must-gathers that the tests write and, in the ignored tests,
//! on a real API server. Both start from the lab's `healthy.yaml` and its faults.
#![allow(clippy::unwrap_used)]

mod archives;
mod cases;
#[path = "../../../common/mod.rs"]
mod common;
mod fixes;
mod gathered;
mod harness;
mod live;
mod machine_config;
mod must_gather;
mod runbooks;
mod shared;
#[path = "../states.rs"]
mod states;
mod updates;
mod verdict;
