//! Checks of OpenShift 3, by area.

mod calico;
mod certificates;
mod control_plane;
mod etcd;
mod host;
mod installer;
mod inventory;
mod network;
mod node_identity;
mod on_hosts;
mod running;
mod runtime;
mod sync;
mod upgrade_unfinished;

pub use self::sync::NODE_CONFIG_UNSYNCED;
use crate::engine::Registry;

pub const AREAS: &[Registry] = &[
    calico::CHECKS,
    certificates::CHECKS,
    etcd::CHECKS,
    host::CHECKS,
    installer::CHECKS,
    inventory::CHECKS,
    network::CHECKS,
    node_identity::CHECKS,
    running::CHECKS,
    runtime::CHECKS,
    sync::CHECKS,
    &[("upgrade-unfinished", &upgrade_unfinished::UpgradeUnfinished)],
];
