//! What a master, node or etcd host says about itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Certificates, ConfigPaths, EtcdMember, Excerpt, Fact, HostService, MasterConfig, Release,
    Runtime, Signer, SourceState, System,
};
use crate::formats::pki::{Certificate, Fingerprint};

pub const NODE_DIR: &str = "/etc/origin/node";
pub const NODE_CONFIG: &str = "/etc/origin/node/node-config.yaml";
/// From 3.10 on, a kubelet runs on this until the sync pod has written its config.
pub const BOOTSTRAP_CONFIG: &str = "/etc/origin/node/bootstrap-node-config.yaml";
pub const BOOTSTRAP_VARIABLE: &str = "BOOTSTRAP_CONFIG_NAME";
pub const CALICO_NETWORK_MANAGER_FILE: &str = "/etc/NetworkManager/conf.d/calico.conf";

pub const NETWORK_MANAGER_UNIT: &str = "NetworkManager";
pub const DNSMASQ_UNIT: &str = "dnsmasq";
pub const DOCKER_UNIT: &str = "docker";
/// The second is the system container.
pub const DOCKER_UNITS: [&str; 2] = [DOCKER_UNIT, "container-engine"];
pub const CRIO_UNITS: [&str; 2] = ["crio", "cri-o"];
pub const ETCD_UNITS: [&str; 2] = ["etcd", "etcd_container"];
pub const LEGACY_CALICO_UNIT: &str = "calico";
pub const CONTROLLER_UNITS: [&str; 2] =
    ["atomic-openshift-master-controllers", "origin-master-controllers"];
pub const NODE_UNITS: [&str; 2] = ["atomic-openshift-node", "origin-node"];
/// Split units come first: an upgrade can leave the single one behind.
pub const API_UNITS: [&str; 4] = [
    "atomic-openshift-master-api",
    "origin-master-api",
    "atomic-openshift-master",
    "origin-master",
];

/// The path that `name` means when `file` says it.
pub fn beside(file: &str, name: &str) -> String {
    let path: PathBuf = Path::new(file).with_file_name(name).components().collect();
    path.display().to_string()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Master,
    Node,
    Etcd,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    /// The lower-case name under which it is reached. Plans address it by this.
    pub name: String,
    /// The name that its kubelet registers, or would.
    pub node_name: Option<String>,
    /// As the inventory spells it. Where it is listed under several spellings, that of `nodes`.
    pub inventory_name: Option<String>,
    pub aliases: BTreeSet<String>,
    /// What a person types to get a shell there, such as `ssh -l root node1`.
    pub login: String,
    pub roles: BTreeSet<Role>,
    pub state: SourceState,
    pub hostname: Option<String>,
    pub excerpts: BTreeMap<String, Excerpt>,
    /// By a file's path on the host, the copy that was read in its place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub given_files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_from_sosreport: bool,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub release: Fact<Release>,
    /// The units of interest that are installed.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub units: Fact<BTreeMap<String, Unit>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub services: Fact<Vec<HostService>>,
    pub system: System,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub node_config: Fact<NodeConfig>,
    /// The kubeconfig that `masterKubeConfig` names.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub credential: Fact<Credential>,
    /// The other `system:node:*.kubeconfig` files that can be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spare_credentials: Vec<Credential>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub master_config: Fact<MasterConfig>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub config_paths: Fact<ConfigPaths>,
    /// The certificates in a master's `ca.crt`, the signing one first.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub authorities: Fact<Vec<Certificate>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub signer: Fact<Signer>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub certificates: Fact<Certificates>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub etcd_members: Fact<Vec<EtcdMember>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub bootstrap: Fact<Bootstrap>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub calico: Fact<CalicoSetup>,
}

impl Host {
    pub fn subject(&self) -> &str {
        self.node_name.as_deref().unwrap_or(&self.name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let others = self.node_name.iter().chain(&self.hostname).chain(&self.aliases);
        std::iter::once(&self.name).chain(others).map(String::as_str)
    }

    pub fn is(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn was_read(&self) -> bool {
        matches!(self.state, SourceState::Read(_))
    }

    pub fn runs(&self, unit: &'static str) -> bool {
        self.unit_among(&[unit]).is_some_and(|(_, unit)| unit.running)
    }

    /// Unlike one that is being started again and again.
    pub fn has_active(&self, units: &[&'static str]) -> bool {
        self.unit_among(units).is_some_and(|(_, unit)| unit.active)
    }

    /// The node group that the sync pod takes from `BOOTSTRAP_CONFIG_NAME`.
    pub fn bootstrap_group(&self) -> Option<&str> {
        Some(self.bootstrap.known()?.config_name.as_ref()?.value.as_str())
            .filter(|name| !name.is_empty())
    }

    /// The unit that runs a part of the control plane. `None` if a static pod does, or nothing.
    pub fn control_plane_unit(
        &self,
        names: &[&'static str],
        has_static_pod: bool,
    ) -> Option<(&'static str, &Unit)> {
        self.unit_among(names).filter(|(_, unit)| unit.running || !has_static_pod)
    }

    /// Of units that do the same job, the one that runs, or else the first that is installed.
    pub fn unit_among(&self, names: &[&'static str]) -> Option<(&'static str, &Unit)> {
        let units = self.units.known()?;
        let installed = names.iter().filter_map(|name| Some((*name, units.get(*name)?)));
        installed.min_by_key(|(_, unit)| !unit.running)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unit {
    /// Active, or being started again and again.
    pub running: bool,
    pub active: bool,
    pub started_at: Option<Timestamp>,
}

/// A value and its line in the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Located<T> {
    pub value: T,
    pub line: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeConfig {
    pub node_name: Option<String>,
    pub master_kubeconfig: Located<String>,
    /// Whether the kubelet asks the API for its certificates, as from 3.10.
    pub bootstraps: bool,
    /// The provider may give the node another name than its host's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_cloud_provider: bool,
    pub runtime: Runtime,
    pub modified_at: Option<Timestamp>,
}

/// A kubeconfig without its key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Credential {
    pub path: String,
    pub server: String,
    pub trusts: Vec<Fingerprint>,
    /// `None` for a kubeconfig that logs in with a token.
    pub certificate: Option<Certificate>,
    /// The one of `trusts` that signed the certificate.
    pub signed_by: Option<Fingerprint>,
    pub key_matches: bool,
}

/// The node's sysconfig file, as the sync pod reads it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bootstrap {
    pub path: String,
    pub config_name: Option<Located<String>>,
    pub name_override: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CalicoSetup {
    /// The file is there, whether or not the unit runs.
    pub has_legacy_unit: bool,
    /// NetworkManager is told to leave Calico's interfaces alone.
    pub spares_interfaces: bool,
    /// The file for that exists, whatever it says.
    pub has_settings_file: bool,
}
