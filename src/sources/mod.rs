//! The places that facts come from: a live cluster, a must-gather, a snapshot and logs.

mod api;
mod hosts;
pub mod input;
mod login;
pub mod logs;
mod must_gather;
mod site;
pub mod snapshot;
mod survey;

#[cfg(test)]
pub use self::{
    api::secrets::read_secrets, hosts::certificates::read as read_certificates,
    survey::inventory_facts,
};
pub use self::{
    api::{
        daemons::read_pods,
        node_groups::NodeGroups,
        nodes::{read_node, read_nodes},
        secrets::read_ready_pods,
        signing::{RequestObject, read_signing_requests},
    },
    hosts::{read::read_units, reader::converse},
    must_gather::MustGather,
    site::{Site, Sources},
};
