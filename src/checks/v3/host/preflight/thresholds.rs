//! The numbers of the installer's health checks, and the variables that override them.

use serde_json::Value;

use crate::model::{Cx, Host, Role};

pub const DISK_VARIABLE: &str = "openshift_check_min_host_disk_gb";
pub const MEMORY_VARIABLE: &str = "openshift_check_min_host_memory_gb";

/// For a master, a node and an etcd host. A host with several roles takes the largest.
#[derive(Clone, Copy)]
pub struct ByRole([f64; 3]);

const ROLES: [(Role, &str); 3] = [
    (Role::Master, "oo_masters_to_config"),
    (Role::Node, "oo_nodes_to_config"),
    (Role::Etcd, "oo_etcd_to_config"),
];

/// Free space in decimal GB.
pub struct Disk {
    pub path: &'static str,
    install: ByRole,
    upgrade: ByRole,
}

pub const DISKS: [Disk; 3] = [
    Disk { path: "/var", install: ByRole([40.0, 15.0, 20.0]), upgrade: ByRole([10.0, 5.0, 5.0]) },
    Disk { path: "/usr/local/bin", install: ByRole([1.0; 3]), upgrade: ByRole([1.0; 3]) },
    Disk { path: "/tmp", install: ByRole([1.0; 3]), upgrade: ByRole([1.0; 3]) },
];

const MEMORY_GIB: ByRole = ByRole([16.0, 8.0, 8.0]);
/// Allows for the memory that the kernel reserves.
pub const MEMORY_ALLOWANCE_GIB: f64 = 1.0;

pub const STORAGE_DRIVERS: [&str; 3] = ["devicemapper", "overlay", "overlay2"];
pub const OVERLAY_FILESYSTEM: &str = "xfs";
pub const FIRST_OVERLAY_KERNEL: [u32; 4] = [3, 10, 0, 514];

/// The variable that overrides a usage limit of 90%.
#[derive(Clone, Copy)]
pub struct Fullness(pub &'static str);

pub const POOL_DATA: Fullness = Fullness("max_thinpool_data_usage_percent");
/// The installer documents `meta` in this name, and reads `metadata`.
pub const POOL_METADATA: Fullness = Fullness("max_thinpool_metadata_usage_percent");
pub const OVERLAY: Fullness = Fullness("max_overlay_usage_percent");
pub const ETCD_VOLUME: Fullness = Fullness("etcd_device_usage_threshold_percent");
const FULLEST_PERCENT: f64 = 90.0;

/// The thresholds of one host.
#[derive(Clone, Copy)]
pub struct Thresholds<'a> {
    pub cx: Cx<'a>,
    pub host: &'a Host,
}

impl Thresholds<'_> {
    pub fn disk_gb(self, disk: &Disk) -> f64 {
        // One number for /var, or a map from paths to groups to numbers.
        let stated = self.stated(DISK_VARIABLE).and_then(|value| match value.get(disk.path) {
            Some(groups) => {
                Some(ByRole(ROLES.map(|(_, group)| number(&groups[group]).unwrap_or(0.0))))
            }
            None => number(value).filter(|_| disk.path == "/var").map(|gb| ByRole([gb; 3])),
        });
        let usual = if self.host.system.is_new { disk.install } else { disk.upgrade };
        stated.map(|it| self.largest(it)).filter(|gb| *gb > 0.0).unwrap_or(self.largest(usual))
    }

    pub fn memory_gib(self) -> f64 {
        let stated = self.stated(MEMORY_VARIABLE).and_then(number);
        stated.filter(|gib| *gib > 0.0).unwrap_or(self.largest(MEMORY_GIB))
    }

    pub fn percent(self, Fullness(variable): Fullness) -> f64 {
        self.stated(variable).and_then(number).unwrap_or(FULLEST_PERCENT)
    }

    fn stated(&self, name: &str) -> Option<&Value> {
        self.cx.variable_for(self.host, name)?.value.as_ref()
    }

    fn largest(self, ByRole(numbers): ByRole) -> f64 {
        let own = ROLES.into_iter().zip(numbers).filter(|((role, _), _)| self.host.is(*role));
        own.map(|(_, number)| number).fold(0.0, f64::max)
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}
