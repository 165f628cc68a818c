//! Checks of OpenShift 4, by area.

mod machine_config;
mod update;

use crate::engine::Registry;

pub const AREAS: &[Registry] = &[machine_config::CHECKS, update::CHECKS];
