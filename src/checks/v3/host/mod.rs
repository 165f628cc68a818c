//! What a host must have to be a node: a name, disk space, packages and a matching runtime.

mod cgroup_driver;
mod csr_not_found;
mod hostname;
mod package_version;
mod preflight;
mod registry_ca;
mod selinux;
#[cfg(test)]
mod tests;

use crate::{
    engine::Registry,
    model::{Cx, Host, NODE_UNITS},
};

pub const CHECKS: Registry = &[
    ("cgroup-driver-mismatch", &cgroup_driver::CgroupDriverMismatch),
    ("hostname-invalid-or-duplicate", &hostname::HostnameInvalidOrDuplicate),
    ("node-csr-not-found", &csr_not_found::NodeCsrNotFound),
    ("package-version-unavailable", &package_version::PackageVersionUnavailable),
    ("preflight-host-resources", &preflight::PreflightHostResources),
    ("redhat-registry-ca-missing", &registry_ca::RedHatRegistryCaMissing),
    ("selinux-not-enforcing", &selinux::SelinuxNotEnforcing),
];

/// The second is the older name.
const DEPLOYMENT_TYPES: [&str; 2] = ["openshift_deployment_type", "deployment_type"];
const USES_CRIO: &str = "openshift_use_crio";

/// `None` if neither the inventory nor the node's unit tells.
fn is_enterprise(cx: Cx, host: &Host) -> Option<bool> {
    let stated = DEPLOYMENT_TYPES.iter().find_map(|name| cx.variable_for(host, name)?.as_str());
    let installed = || host.unit_among(&NODE_UNITS).map(|(unit, _)| unit);
    Some(!stated.or_else(installed)?.starts_with("origin"))
}
