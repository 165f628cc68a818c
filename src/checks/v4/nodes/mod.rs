//! The nodes of OpenShift 4, and what keeps one from being drained.

mod capacity;
mod conditions;
mod cordoned;
mod two_budgets;

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("no-room-to-drain", &capacity::NO_ROOM),
    (CORDONED, &cordoned::CORDONED),
    (NOT_READY[0], &conditions::NO_POD_NETWORK),
    (TWO_BUDGETS, &two_budgets::OVERLAP),
];

pub const ATTACHMENT_STUCK: &str = "volume-attachment-stuck";
pub const CORDONED: &str = "node-cordoned";
pub const TWO_BUDGETS: &str = "pod-under-two-budgets";
/// The checks that report a node which is not Ready, the more telling first.
pub const NOT_READY: [&str; 2] = ["node-no-pod-network", "node-not-ready"];
