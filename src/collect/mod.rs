//! Turns live sources and snapshots into facts.

mod cluster;
mod host;
mod master;
mod node;
mod reader;
mod roster;
mod site;
pub mod snapshot;
mod survey;

pub use self::{
    cluster::{read_node, read_nodes},
    host::read_units,
    reader::converse,
    site::{Site, Sources},
};
