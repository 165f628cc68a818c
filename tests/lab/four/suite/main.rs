//! The built binary on OpenShift 4: on must-gathers that the tests write and, in the ignored tests,
//! on a real API server. Both start from the lab's `healthy.yaml` and its faults.
#![allow(clippy::unwrap_used)]

mod archives;
mod cases;
mod changes;
#[path = "../../../common/mod.rs"]
mod common;
mod fixes;
mod fleet;
mod gathered;
mod harness;
mod live;
mod machine_config;
#[path = "../../../common/mock_api.rs"]
mod mock_api;
mod must_gather;
mod rules;
mod runbooks;
mod shared;
#[path = "../states.rs"]
mod states;
mod updates;
mod verdict;
