//! Name resolution, the pod network and proxies, as one host has them.

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr},
};

use serde::{Deserialize, Serialize};

use crate::model::{Located, Reach};

pub const RESOLV_CONF: &str = "/etc/resolv.conf";
pub const CLUSTER_DOMAIN: &str = "cluster.local";
pub const BOOTSTRAP_KUBECONFIG_PATH: &str = "/etc/origin/node/bootstrap.kubeconfig";
pub const CNI_DIR: &str = "/etc/cni/net.d";
pub const LEASE_DIR: &str = "/var/lib/cni/networks/openshift-sdn";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dns {
    /// `None` without the installer's dispatcher script, which is what maintains that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolver: Option<Resolver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unusable_upstream: Option<UnusableUpstream>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opt_outs: Vec<OptOut>,
}

/// `/etc/resolv.conf`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolver {
    pub search: Option<Located<String>>,
    /// The first, which is the one that is asked.
    pub nameserver: Option<Located<String>>,
    /// That server is one of those that dnsmasq forwards to.
    pub is_upstream: bool,
}

/// The file that `dnsRecursiveResolvConf` names, where it is missing or has no upstream server.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnusableUpstream {
    pub path: String,
    pub exists: bool,
    /// The dispatcher script writes it only from a fresh `/etc/resolv.conf`, and would get none.
    pub is_beyond_dispatcher: bool,
}

/// A setting that keeps NetworkManager from the interface of the default route, or from its DNS.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OptOut {
    pub path: String,
    pub line: usize,
    pub variable: String,
}

/// OpenShift SDN's VXLAN tunnel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlay {
    /// From the node's config.
    pub mtu: Option<Located<u32>>,
    pub tun0_mtu: Option<u32>,
    /// Of the interfaces that could carry the tunnel, the one with the largest MTU.
    pub widest_link: Option<(String, u32)>,
    pub port: u16,
    /// The running firewall rule that turns the tunnel's packets away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barred_by: Option<String>,
    /// What would bar them again after a reboot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barred_at_boot_by: Option<Firewall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Firewall {
    /// The unit that loads `/etc/sysconfig/iptables`.
    Iptables,
    Firewalld,
}

/// The pod addresses that OpenShift SDN has handed out on a node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Leases {
    pub held: usize,
    pub pod_interfaces: usize,
    /// Each with the short id of its container, which is gone. Only sought where there are many
    /// more leases than interfaces.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub orphans: BTreeMap<Ipv4Addr, String>,
}

/// An environment file that sends a service through a proxy.
///
/// `NO_PROXY` may name every host of the cluster, so only what it lacks is kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Proxy {
    pub path: String,
    pub is_for_docker: bool,
    /// The proxy's variable, without the login.
    pub setting: Located<String>,
    /// `NO_PROXY`, or `no_proxy` where only that is set.
    pub exceptions: String,
    pub exceptions_line: Option<usize>,
    pub lacks_etcd: Vec<String>,
    pub lacks_others: Vec<String>,
}

/// What a host's name resolves to on the host itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnName {
    pub name: String,
    pub address: Option<IpAddr>,
    pub is_own_address: bool,
}

/// The API that an unregistered node asks for its certificate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joining {
    pub server: String,
    pub port: u16,
    pub reach: Reach,
}

/// What DNS would tell a pod about one of etcd's names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lookup {
    pub name: String,
    /// The name that gets an answer, with a search domain if that comes first, and the answer.
    pub answer: Option<(String, IpAddr)>,
}
