//! Turns live sources and snapshots into facts.

mod budgets;
mod certificates;
mod cluster;
mod config_paths;
mod daemons;
mod etcd;
mod extensions;
mod host;
mod login;
mod master;
mod must_gather;
mod node;
mod node_groups;
mod node_setup;
mod nodes;
mod object;
mod platform;
mod reader;
mod reminders;
mod roster;
mod signing;
mod site;
pub mod snapshot;
mod survey;
mod system;

pub use self::{
    certificates::read_ready_pods,
    daemons::read_pods,
    host::read_units,
    must_gather::{MustGather, Packing},
    node_groups::NodeGroups,
    nodes::{read_node, read_nodes},
    reader::converse,
    signing::{RequestObject, read_signing_requests},
    site::{Site, Sources},
};
#[cfg(test)]
pub use certificates::{read as read_certificates, read_secrets};
#[cfg(test)]
pub use survey::inventory_facts;
