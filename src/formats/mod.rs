//! Turns text into values and back, and keeps line numbers. Nothing here knows about a cluster.

pub mod docker_config;
pub mod env_file;
pub mod hosts_file;
pub mod inventory;
pub mod mask;
pub mod pki;
pub mod program;
pub mod revert;
pub mod shell;
pub mod trace;
pub mod yaml;
