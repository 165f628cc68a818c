//! A host's operating system: a few files at first, and slower probes where they are called for.

mod dns;
mod docker;
mod firewall;
mod links;
mod names;
mod packages;
mod proxy;
mod resources;
mod sdn;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::reader::Reader;
use crate::{
    formats::yaml,
    model::{
        Aspect, BOOTSTRAP_CONFIG, CNI_DIR, ETCD_CONFIG_PATH, Fact, Facts, HealthCheck, Host,
        NODE_CONFIG, Need, REGISTRY_CA, REGISTRY_CA_LINK, Role, Runtime, System,
    },
    sources::{Site, read_in_batches},
};

/// What a node of 3.10 or later starts from, until the sync pod has written its config.
const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

/// The config that the node service reads.
struct NodeFile {
    path: &'static str,
    document: yaml::Node,
}

impl NodeFile {
    fn read(reader: &Reader) -> Fact<Self> {
        let read = |path| reader.yaml(path).map(|document| Self { path, document });
        match read(NODE_CONFIG) {
            Fact::Absent => read(BOOTSTRAP_CONFIG),
            other => other,
        }
    }

    fn text(&self, key: &[&str]) -> Option<&str> {
        self.document.at(key)?.as_str()
    }

    fn kubelet_argument(&self, name: &str) -> Option<&yaml::Node> {
        self.document.at(&["kubeletArguments", name])?.items().last()
    }

    fn runtime(&self) -> Runtime {
        match self.kubelet_argument("container-runtime").and_then(yaml::Node::as_str) {
            Some("remote") => Runtime::Crio,
            _ => Runtime::Docker,
        }
    }
}

fn aspects(needs: &BTreeSet<Need>) -> impl Iterator<Item = Aspect> {
    needs
        .iter()
        .filter_map(|need| if let Need::System(aspect) = need { Some(*aspect) } else { None })
}

/// On a healthy node this takes one round trip, and starts no program but `iptables-save`.
pub fn read(host: &mut Host, needs: &BTreeSet<Need>, reader: &Reader) {
    if aspects(needs).next().is_none() {
        return;
    }
    let config = NodeFile::read(reader);
    let is_configured = if host.is(Role::Node) || host.is(Role::Master) {
        !config.is_absent() || !host.master_config.is_absent()
    } else {
        !reader.file(ETCD_CONFIG_PATH).is_absent()
    };
    host.system.is_new = host.inventory_name.is_some() && !is_configured;
    for aspect in aspects(needs) {
        let config = config.as_ref();
        match aspect {
            Aspect::Boot => {
                host.system.boot = reader.file(BOOT_ID).map(|id| id.chars().take(8).collect());
            }
            Aspect::Dns => host.system.dns = dns::read(config, &mut host.excerpts, reader),
            Aspect::Overlay => host.system.overlay = sdn::read_overlay(config, reader),
            Aspect::Leases => host.system.leases = sdn::read_leases(config, reader),
            Aspect::Proxies => host.system.proxies = proxy::read(host, reader),
            Aspect::RegistryCa => host.system.registry_ca_dangles = registry_ca_dangles(reader),
            Aspect::EtcdDatabase => host.system.etcd_database = resources::read_etcd(reader),
            _ => {}
        }
    }
}

fn registry_ca_dangles(reader: &Reader) -> Fact<bool> {
    let is_named = reader.exists(REGISTRY_CA_LINK).optional();
    let behind_the_name = reader.files(REGISTRY_CA_LINK);
    let usual_target = reader.exists(REGISTRY_CA).optional();
    (is_named.zip(behind_the_name).zip(usual_target))
        .map(|((name, files), target)| name.is_some() && files.is_empty() && target.is_none())
}

impl Site {
    /// Goes back to the hosts that need a slow probe, which only all the facts together can tell.
    pub fn look_closer(&self, needs: &BTreeSet<Need>, facts: &mut Facts) {
        let due = due_probes(needs, facts);
        let hosts = facts.hosts().iter().enumerate().filter(|(_, host)| host.was_read());
        let work = hosts.map(|(position, host)| (position, host, due(host)));
        let work = work.filter(|(.., due)| !due.is_empty()).collect();
        drop(due);
        let systems = self.in_parallel(work, |(position, host, due)| {
            (position, self.probe_host(facts, host, &due))
        });
        for (position, system) in systems {
            facts.hosts_mut()[position].system = system;
        }
    }

    fn probe_host(&self, facts: &Facts, host: &Host, due: &[Aspect]) -> System {
        let look = |reader: &Reader| probe(facts, host, due, reader);
        let probed = self.machine(&host.name).and_then(|machine| {
            let probed = read_in_batches(&*machine, look);
            if !host.is(Role::Master) {
                machine.disconnect();
            }
            probed
        });
        probed.unwrap_or_else(|error| look(&Reader::cut_off(&error)))
    }
}

/// The aspects of a host that call for a slow probe.
pub fn due_probes<'a>(
    needs: &BTreeSet<Need>,
    facts: &'a Facts,
) -> impl Fn(&Host) -> Vec<Aspect> + use<'a> {
    let is_openshift_3 = facts.release().is_none_or(|release| release.major() == 3);
    let applies = |aspect: &Aspect| is_openshift_3 || *aspect == Aspect::PressedDisks;
    let wanted = aspects(needs).filter(applies).collect_vec();
    move |host| {
        let unread = wanted.iter().filter(|it| it.status(&host.system).is_not_collected());
        unread.filter(|aspect| aspect.concerns(facts.cx(), host)).copied().collect()
    }
}

pub fn probe(facts: &Facts, host: &Host, due: &[Aspect], reader: &Reader) -> System {
    let mut system = host.system.clone();
    for aspect in due {
        match aspect {
            Aspect::Resources | Aspect::PressedDisks => {
                let with_docker = due.contains(&Aspect::PressedDisks)
                    || (host.is(Role::Node)
                        && !facts.cx().disables(host, HealthCheck::DockerStorage));
                system.resources = resources::read(host, with_docker, reader);
            }
            Aspect::Packages => system.packages = packages::read(reader),
            Aspect::Selinux => system.selinux = packages::read_selinux(reader),
            Aspect::OwnName => system.own_name = names::read_own(facts, host, reader),
            Aspect::CgroupDrivers => system.cgroup_drivers = docker::read_cgroup_drivers(reader),
            Aspect::Joining => system.joining = names::read_joining(reader),
            Aspect::CniFiles => {
                let files = reader.files(&format!("{CNI_DIR}/*"));
                system.cni_files = files.map(|files| files.into_keys().collect());
            }
            Aspect::EtcdLookups => system.etcd_lookups = names::look_up_etcd(host, reader),
            Aspect::ApiUrl => system.api_url = names::read_api_url(reader),
            _ => {}
        }
    }
    system
}
