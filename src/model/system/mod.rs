//! What a host's operating system says: its network, disks, packages and services.

mod aspect;
mod installer;
mod network;
mod resources;

use serde::{Deserialize, Serialize};

pub use self::{aspect::*, installer::*, network::*, resources::*};
use super::Fact;

pub const REGISTRY_CA_LINK: &str = "/etc/docker/certs.d/registry.access.redhat.com/redhat-ca.crt";
pub const REGISTRY_CA: &str = "/etc/rhsm/ca/redhat-uep.pem";
pub const SELINUX_CONFIG: &str = "/etc/selinux/config";

/// Each fact is that of one [`Aspect`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct System {
    /// The inventory lists the host, and the installer has not configured it yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_new: bool,
    /// The start of the kernel's boot id. It tells a clone from another name for one machine.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub boot: Fact<String>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub dns: Fact<Dns>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub overlay: Fact<Overlay>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub leases: Fact<Leases>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub proxies: Fact<Vec<Proxy>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub registry_ca_dangles: Fact<bool>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub etcd_database: Fact<EtcdDatabase>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub resources: Fact<Resources>,
    /// The versions of the node's package that are installed or on offer.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub packages: Fact<Vec<Package>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub selinux: Fact<Selinux>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub own_name: Fact<OwnName>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub cgroup_drivers: Fact<CgroupDrivers>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub joining: Fact<Joining>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub cni_files: Fact<Vec<String>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub etcd_lookups: Fact<Vec<Lookup>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub api_url: Fact<ApiUrl>,
}

/// The address at which nodes call the API, as a master sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ApiUrl {
    pub name: String,
    pub port: u16,
    pub line: usize,
    pub answers: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    pub name: String,
    /// With the RPM's release, such as `3.11.0-1.el7.git.0.62803d0`.
    pub version: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Selinux {
    /// `enforcing`, `permissive` or `disabled`, as the kernel has it now.
    pub mode: String,
    pub policy: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CgroupDrivers {
    pub docker: String,
    /// The file that gives Docker its driver as a flag, which `daemon.json` may then not repeat.
    pub docker_flag_in: Option<String>,
    pub kubelet: String,
    /// The node's config, and the line that names the driver if one does.
    pub config: String,
    pub line: Option<usize>,
}
