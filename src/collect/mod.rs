//! Turns live sources and snapshots into facts.

mod budgets;
mod cluster;
mod config_paths;
mod daemons;
mod etcd;
mod extensions;
mod host;
mod master;
mod node;
mod node_groups;
mod node_setup;
mod nodes;
mod object;
mod reader;
mod reminders;
mod roster;
mod signing;
mod site;
pub mod snapshot;
mod survey;

pub use self::{
    daemons::read_pods,
    host::read_units,
    node_groups::NodeGroups,
    nodes::{read_node, read_nodes},
    reader::converse,
    signing::{RequestObject, read_signing_requests},
    site::{Site, Sources},
};
#[cfg(test)]
pub use survey::inventory_facts;
