//! What a master's config and CA say.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::{Fact, Labels, Located};

pub const MASTER_CONFIG: &str = "/etc/origin/master/master-config.yaml";
pub const MASTER_ENVIRONMENT: &str = "/etc/origin/master/master.env";
pub const API_STATIC_POD: &str = "/etc/origin/node/pods/apiserver.yaml";
pub const ETCD_STATIC_POD: &str = "/etc/origin/node/pods/etcd.yaml";
pub const ADMIN_KUBECONFIG: &str = "/etc/origin/master/admin.kubeconfig";
pub const CA_CERTIFICATE: &str = "/etc/origin/master/ca.crt";
pub const CA_KEY: &str = "/etc/origin/master/ca.key";
pub const CA_SERIAL: &str = "/etc/origin/master/ca.serial.txt";
pub const GENERATED_CONFIGS: &str = "/etc/origin/generated-configs";
/// The ConfigMaps or Endpoints in `kube-system` on which the controllers elect their leaders.
pub const LEADER_LOCKS: [&str; 2] = ["kube-controller-manager", "openshift-master-controllers"];
pub const LEADER_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
pub const HOSTS_FILE: &str = "/etc/hosts";

pub const NODE_RESTRICTION_STANZA: [&str; 3] =
    ["admissionConfig", "pluginConfig", "NodeRestriction"];

/// The path to a key of the BuildDefaults or BuildOverrides plugin.
pub const fn build_setting(plugin: &'static str, key: &'static str) -> [&'static str; 5] {
    ["admissionConfig", "pluginConfig", plugin, "configuration", key]
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MasterConfig {
    pub node_restriction: NodeRestriction,
    /// Where the master itself reaches its own API.
    pub local_address: String,
    pub master_count: Option<u64>,
    pub runs_as_static_pod: bool,
    pub default_node_selector: String,
    pub has_build_defaults: bool,
    /// `storage-backend` is something other than `etcd3`, or is not set.
    pub lacks_etcd3_backend: bool,
    /// The node selectors of BuildDefaults and BuildOverrides together.
    pub build_selector: Labels,
}

/// What `master-config.yaml` says about the NodeRestriction admission plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeRestriction {
    #[default]
    Enabled,
    /// By the documented stanza, whose `disable` is on this line.
    Disabled { line: usize },
    /// `pluginOrderOverride`, on this line, leaves it out.
    LeftOutOfOrder { line: usize },
    /// `admission-control-config-file` makes the master ignore the stanza.
    ConfiguredElsewhere,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Signer {
    /// Why `ca.key` cannot sign for `ca.crt`, if it cannot.
    pub key_problem: Option<String>,
    pub last_serial: Fact<u64>,
    /// The installer's cached node folders and archives, and the kubeconfigs in the folders.
    pub generated_configs: Vec<String>,
}

/// One of `etcdClientInfo.urls`, as the master sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EtcdMember {
    pub name: String,
    pub port: u16,
    pub line: usize,
    pub addresses: Vec<IpAddr>,
    pub reach: Reach,
    /// `None` if the member was not reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health: Option<MemberHealth>,
    pub loopback_entries: Vec<Located<String>>,
}

/// A member's answer to `GET /health`. It is healthy only as a part of a quorum. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberHealth {
    Silent,
    Unhealthy,
    Healthy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Open,
    Unresolved,
    Refused,
    Filtered,
}
