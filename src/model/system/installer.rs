//! What the inventory tells the installer to make of a host.

use crate::{
    formats::{env_file, inventory::Variable},
    model::{Cx, Host},
};

pub const DISABLED_CHECKS_VARIABLE: &str = "openshift_disable_check";
pub const CONTAINERIZED_VARIABLE: &str = "containerized";
pub const CRIO_ONLY_VARIABLE: &str = "openshift_use_crio_only";
/// The variables that name a node: from 3.10, and before.
const NAME_OVERRIDES: [&str; 2] = ["openshift_kubelet_name_override", "openshift_hostname"];

/// One of the installer's own checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HealthCheck {
    Disk,
    Memory,
    DockerStorage,
    EtcdVolume,
    PackageVersion,
}

impl HealthCheck {
    pub const OF_RESOURCES: [Self; 4] =
        [Self::Disk, Self::Memory, Self::DockerStorage, Self::EtcdVolume];

    pub fn name(self) -> &'static str {
        match self {
            Self::Disk => "disk_availability",
            Self::Memory => "memory_availability",
            Self::DockerStorage => "docker_storage",
            Self::EtcdVolume => "etcd_volume",
            Self::PackageVersion => "package_version",
        }
    }
}

impl<'a> Cx<'a> {
    pub fn variable_for(self, host: &Host, name: &str) -> Option<&'a Variable> {
        self.listing_of(host)?.variable(name)
    }

    /// Whether the inventory gives the host this variable, as true.
    pub fn is_set_for(self, host: &Host, name: &str) -> bool {
        self.variable_for(host, name).and_then(Variable::as_bool) == Some(true)
    }

    pub fn disables(self, host: &Host, check: HealthCheck) -> bool {
        let variable = self.variable_for(host, DISABLED_CHECKS_VARIABLE);
        let value = variable.and_then(|variable| variable.value.as_ref());
        // A list, or one text with commas.
        let texts = value.and_then(|it| it.as_array()).into_iter().flatten().chain(value);
        let mut names = texts.filter_map(|it| it.as_str()).flat_map(env_file::items);
        names.any(|name| name == check.name() || name == "*")
            || (check == HealthCheck::DockerStorage && self.is_set_for(host, CRIO_ONLY_VARIABLE))
    }

    /// The inventory's name for the node, where it sets one.
    pub fn name_override_for(self, host: &Host) -> Option<&'a Variable> {
        let mut overrides = NAME_OVERRIDES.iter().filter_map(|name| self.variable_for(host, name));
        overrides.find(|variable| variable.as_str().is_some_and(|name| !name.is_empty()))
    }
}
