//! A host's own services in memory, and one broken cluster for each fix of them.

use super::{
    bench::Moment,
    matrix::survives_everything,
    world::{Host, SYSCONFIG},
};
use crate::{
    access::Probe,
    model::{LEASE_DIR, NODE_CONFIG, REGISTRY_CA_LINK, RESOLV_CONF},
};

/// The content of a file that has a name and cannot be read.
pub const DANGLING_LINK: &str = "-> nowhere";
const DAEMON_JSON: &str = "/etc/docker/daemon.json";
const DOCKER_ENVIRONMENT: &str = "/etc/sysconfig/docker";
const INTERFACE: &str = "/etc/sysconfig/network-scripts/ifcfg-eth0";
/// The running firewall, kept as a file so that it is compared like one.
const FIREWALL: &str = "/run/firewall";
const OPENING: &str = "-A INPUT -p udp --dport 4789 -j ACCEPT\n";
const SDN: &str = "networkConfig: {networkPluginName: redhat/openshift-ovs-subnet}\n";

impl Host {
    /// What the service reads as it starts.
    pub fn start_system_service(&mut self, unit: &str) -> String {
        self.dnsmasq_has_died &= unit != "dnsmasq";
        let paths: &[_] = match unit {
            "docker" => &[DAEMON_JSON, DOCKER_ENVIRONMENT],
            "NetworkManager" => &[INTERFACE],
            _ => &[],
        };
        paths.iter().filter_map(|path| self.files.get(*path).cloned()).collect()
    }

    pub fn has_failed(&self, unit: &str) -> bool {
        match unit {
            "dnsmasq" => self.dnsmasq_has_died,
            "origin-node" => self.cgroup_driver() == Some("cgroupfs"),
            _ => false,
        }
    }

    pub fn probe(&self, probe: &Probe) -> Option<String> {
        match probe {
            Probe::DockerInfo => Some(format!("Cgroup Driver: {}", self.cgroup_driver()?)),
            Probe::DockerContainers => Some("cd".repeat(32)),
            Probe::FilterRules => self.files.get(FIREWALL).cloned(),
            Probe::FirewallRule(_) => self.files[FIREWALL].contains(OPENING).then(String::new),
            _ => None,
        }
    }

    pub fn set_opening(&mut self, is_open: bool) {
        let old = &self.files[FIREWALL];
        let new = if is_open { format!("{OPENING}{old}") } else { old.replacen(OPENING, "", 1) };
        self.write(FIREWALL, &new);
    }

    fn cgroup_driver(&self) -> Option<&'static str> {
        Some(if self.units.get("docker")?.contains("cgroupfs") { "cgroupfs" } else { "systemd" })
    }

    fn install_dns(&mut self) {
        self.write("/etc/NetworkManager/dispatcher.d/99-origin-dns.sh", "");
        self.write(RESOLV_CONF, "search cluster.local\nnameserver 192.0.2.21\n");
        self.start("dnsmasq");
    }
}

fn with_broken(name: &str, damage: impl FnOnce(&mut Host)) -> Moment {
    let mut moment = Moment::healthy();
    damage(moment.world.host(name));
    moment
}

#[test]
fn networkmanager_dns_not_managed() {
    let moment = with_broken("n1", |host| {
        host.install_dns();
        host.write("/proc/net/route", "eth0 00000000 010200C0 0003 0 0 100 00000000\n");
        host.write(INTERFACE, "DEVICE=eth0\nNM_CONTROLLED=\"no\"\n");
        host.start("NetworkManager");
    });
    survives_everything("networkmanager-dns-not-managed", None, &moment);
}

#[test]
fn cluster_dns_search_missing() {
    let moment = with_broken("n1", |host| {
        host.install_dns();
        host.dnsmasq_has_died = true;
    });
    survives_everything("cluster-dns-search-missing", None, &moment);
}

#[test]
fn proxy_no_proxy_incomplete() {
    let moment = with_broken("m2", |host| {
        host.write(
            DOCKER_ENVIRONMENT,
            "HTTP_PROXY='http://me:planted-secret@proxy'\nNO_PROXY='a'\n",
        );
        host.start("docker");
    });
    survives_everything("proxy-no-proxy-incomplete", None, &moment);
}

#[test]
fn cgroup_driver_mismatch() {
    let moment = with_broken("n1", |host| {
        assert!(host.files[SYSCONFIG].contains("node-config-"), "so Docker has to give way");
        host.write(DAEMON_JSON, r#"{"exec-opts": ["native.cgroupdriver=cgroupfs"]}"#);
        host.start("docker");
    });
    survives_everything("cgroup-driver-mismatch", None, &moment);
}

#[test]
fn sdn_ipam_leak() {
    let moment = with_broken("n1", |host| {
        host.write(NODE_CONFIG, &(host.files[NODE_CONFIG].clone() + SDN));
        for number in 2..12 {
            let container = if number < 4 { "ab" } else { "cd" }.repeat(32);
            host.write(&format!("{LEASE_DIR}/10.128.0.{number}"), &container);
        }
    });
    survives_everything("sdn-ipam-leak", None, &moment);
}

#[test]
fn redhat_registry_ca_missing() {
    let moment = with_broken("n1", |host| host.write(REGISTRY_CA_LINK, DANGLING_LINK));
    survives_everything("redhat-registry-ca-missing", None, &moment);
}

#[test]
fn sdn_vxlan_or_mtu() {
    let moment = with_broken("n1", |host| {
        host.write(NODE_CONFIG, &(host.files[NODE_CONFIG].clone() + SDN));
        host.write("/sys/class/net/tun0/mtu", "1450");
        host.write(FIREWALL, "-A INPUT -p udp -j DROP\n");
        host.write("/etc/sysconfig/iptables", "*filter\n-A INPUT -p udp -j DROP\nCOMMIT\n");
    });
    survives_everything("sdn-vxlan-or-mtu", None, &moment);
}
