//! Reads hosts over SSH or the local shell.

pub mod certificates;
pub mod config_paths;
pub mod etcd;
pub mod master;
pub mod node;
pub mod node_setup;
pub mod read;
pub mod reader;
pub mod roster;
pub mod services;
pub mod system;
