//! Which host is asked what. Collecting and the list of what was not checked both follow this.

use super::{CONTAINERIZED_VARIABLE, HealthCheck, System};
use crate::model::{Component, Cx, DOCKER_UNIT, Daemon, Fact, Gap, Host, NODE_UNITS, Role, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    // Cheap enough for every scan.
    Boot,
    Dns,
    Overlay,
    Leases,
    Proxies,
    RegistryCa,
    EtcdDatabase,
    // Asked only of a host that is about to be installed or upgraded.
    Resources,
    Packages,
    Selinux,
    OwnName,
    // Asked only where the API or the host shows a symptom.
    PressedDisks,
    CgroupDrivers,
    Joining,
    CniFiles,
    EtcdLookups,
    ApiUrl,
}

impl Aspect {
    pub fn concerns(self, cx: Cx, host: &Host) -> bool {
        // This only chooses which hosts to look at. A check declares the needs that it judges by.
        let cx = cx.optional();
        let (is_node, is_master) = (host.is(Role::Node), host.is(Role::Master));
        let registration = cx.node_of(host);
        let (is_unregistered, node) =
            (matches!(registration, Ok(None)), registration.ok().flatten());
        let may_be_new = host.system.is_new
            || (!host.was_read() && host.inventory_name.is_some() && node.is_none());
        let awaits_installer =
            may_be_new || cx.upgrade_to().is_some_and(|target| target.major() == 3);
        match self {
            Self::Boot | Self::Dns | Self::Overlay | Self::Leases | Self::RegistryCa => is_node,
            Self::Proxies => is_node || is_master,
            Self::EtcdDatabase => is_master || host.is(Role::Etcd),
            Self::Resources => {
                awaits_installer
                    && !HealthCheck::OF_RESOURCES.iter().all(|it| cx.disables(host, *it))
            }
            Self::Packages => {
                awaits_installer
                    && (is_node || is_master)
                    && !cx.disables(host, HealthCheck::PackageVersion)
                    && !cx.is_set_for(host, CONTAINERIZED_VARIABLE)
            }
            Self::Selinux | Self::OwnName => is_node && may_be_new,
            Self::PressedDisks => node.is_some_and(|it| it.disk_pressure_since.is_some()),
            // A kubelet does not start beside another driver, so one that works needs no look.
            Self::CgroupDrivers => {
                let works = host.has_active(&NODE_UNITS)
                    && !is_unregistered
                    && node.is_none_or(|node| node.ready);
                is_node
                    && !works
                    && (host.has_active(&[DOCKER_UNIT]) || host.units.known().is_none())
            }
            Self::Joining => is_node && is_unregistered && !host.system.is_new,
            Self::CniFiles => node.is_some_and(|node| node.without_cni_since.is_some()),
            Self::ApiUrl => {
                cx.api_gap().is_some() && host.service(Component::Api).is_some_and(|it| it.works())
            }
            Self::EtcdLookups => {
                let catalog = || cx.daemon(Daemon::ServiceCatalog).ok().flatten();
                is_master && catalog().is_some_and(|it| !it.pods.values().any(|pod| pod.is_ready()))
            }
        }
    }

    pub fn status(self, system: &System) -> Fact<()> {
        match self {
            Self::Boot => system.boot.status(),
            Self::Dns => system.dns.status(),
            Self::Overlay => system.overlay.status(),
            Self::Leases => system.leases.status(),
            Self::Proxies => system.proxies.status(),
            Self::RegistryCa => system.registry_ca_dangles.status(),
            Self::EtcdDatabase => system.etcd_database.status(),
            Self::Resources | Self::PressedDisks => {
                system.resources.as_ref().and_then(|it| it.docker.as_ref().optional().status())
            }
            Self::Packages => system.packages.status(),
            Self::Selinux => system.selinux.status(),
            Self::OwnName => system.own_name.status(),
            Self::CgroupDrivers => system.cgroup_drivers.status(),
            Self::Joining => system.joining.status(),
            Self::CniFiles => system.cni_files.status(),
            Self::EtcdLookups => system.etcd_lookups.status(),
            Self::ApiUrl => system.api_url.status(),
        }
    }
}

impl<'a> Cx<'a> {
    pub fn hosts_concerned_by(self, aspect: Aspect) -> impl Iterator<Item = &'a Host> {
        self.hosts().iter().filter(move |host| aspect.concerns(self, host))
    }

    pub(in crate::model) fn system_gaps(self, aspect: Aspect) -> Vec<Gap> {
        if let Some(gap) = self.facts.source_gap(Source::Hosts) {
            return vec![gap];
        }
        let hosts = self.hosts_concerned_by(aspect);
        let gaps = hosts.filter_map(|host| host.gap(&aspect.status(&host.system)));
        gaps.chain(self.facts.other_hosts_gap()).collect()
    }
}
