//! Reads the API of a live cluster.

pub mod budgets;
pub mod cluster;
pub mod daemons;
pub mod extensions;
pub mod node_groups;
pub mod nodes;
pub mod object;
pub mod platform;
pub mod reminders;
pub mod secrets;
pub mod signing;
