//! The places that facts come from: a live cluster, a must-gather, an Insights archive,
//! the output of `oc`, a snapshot and logs.

mod api;
mod bundle;
mod hosts;
pub mod input;
mod insights;
pub mod inventory_text;
mod login;
pub mod logs;
mod must_gather;
mod objects;
mod oc_output;
mod paste;
pub mod paths;
mod progress;
pub mod saved;
mod site;
pub mod snapshot;
mod sosreport;
mod survey;

#[cfg(test)]
pub use self::{hosts::certificates::read as read_certificates, survey::inventory_facts};
pub use self::{
    hosts::{
        etcd::health_in as etcd_health_in,
        read::read_units,
        reader::read_in_batches,
        services::{Instance, http_status, read_instance},
    },
    progress::Progress,
    site::{Site, Sources},
};
