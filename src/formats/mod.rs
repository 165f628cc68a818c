//! Turns text into values and back, and keeps line numbers. Nothing here knows about a cluster.

pub mod docker_config;
pub mod env_file;
pub mod fields;
pub mod firewall;
pub mod hosts_file;
pub mod inventory;
pub mod mask;
pub mod pki;
pub mod program;
pub mod revert;
pub mod shell;
mod splice;
pub mod trace;
pub mod yaml;

/// A regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use pattern;
