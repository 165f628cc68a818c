//! What checks ask for, and what of it is missing.

use itertools::Itertools;

use super::{
    Aspect, BootstrapToken, ClusterOperator, Cx, Daemon, DaemonSet, Fact, Gap, Host, Kind, KindId,
    Node, Pod, Query, Reservation, Role, Scope, SigningRequest, Source, platform_scopes,
};
use crate::formats::inventory::InventoryFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The objects of one kind, and those that they refer to. Write it as [`Kind::NEED`].
    Objects(KindId),
    /// A DaemonSet with its pods and namespace.
    Daemon(Daemon),
    /// The pods of OpenShift itself, with the last log lines of those that crash.
    PlatformPods,
    /// The alerts that fire on OpenShift 4.
    Alerts,
    /// What runs on each host. With `Certificates`, also whether it has loaded those.
    Services,
    /// Each node's config and the client certificate that it names.
    NodeCredentials,
    MasterConfigs,
    /// What the masters need to sign a certificate.
    Signers,
    /// Every certificate on every host.
    Certificates,
    /// Each master's attempts to reach etcd.
    EtcdReach,
    /// A part of the operating system, on the hosts where it matters.
    System(Aspect),
    Bootstrap,
    CalicoSetup,
    /// What `openshift version` says on each node.
    InstalledRelease,
    /// The inventory, or the reason why Ansible rejects it.
    InventoryText,
    /// A variable of the inventory. No other variable is collected.
    Variable(&'static str),
    /// Where a variable is set and what form it has, without its value.
    Outline(&'static str),
    /// The files that each master's config names.
    ConfigPaths,
    /// The control host's, before an upgrade.
    AnsibleVersion,
}

impl Need {
    /// The inventory variable that it is about, if any.
    pub fn variable(self) -> Option<&'static str> {
        if let Self::Variable(name) | Self::Outline(name) = self { Some(name) } else { None }
    }

    /// It is costly to read, and only the verdict on an upgrade uses it.
    pub fn is_only_for_upgrade(self) -> bool {
        self == Reservation::NEED
    }

    /// What it asks of the API. A kind that is only read by reference has no queries of its own.
    pub fn queries(self) -> Vec<Query> {
        match self {
            Self::Objects(kind) => kind.declaration().map(|it| it.queries()).unwrap_or_default(),
            Self::Daemon(daemon) => vec![DaemonSet::query(Scope::object(&daemon.object()))],
            _ => Vec::new(),
        }
    }

    /// The same, with what depends on the major release of OpenShift.
    pub fn queries_on(self, major: u16) -> Vec<Query> {
        match self {
            // The operators name more namespaces, and tell whether there is any monitoring.
            Self::PlatformPods => {
                let pods = platform_scopes(major).into_iter().map(Pod::query);
                pods.chain(ClusterOperator::NEED.queries()).collect()
            }
            Self::Alerts => ClusterOperator::NEED.queries(),
            _ => self.queries(),
        }
    }
}

impl Cx<'_> {
    /// What is missing of a need. Unlike [`Self::require`], this records nothing.
    pub fn gaps(self, need: Need) -> Vec<Gap> {
        let gaps = self.gaps_in_sources(need);
        // This is asked for each lookup of an object, so it has to be quick for those.
        if matches!(need, Need::Objects(_)) { gaps } else { self.with_sosreport_gaps(need, gaps) }
    }

    fn gaps_in_sources(self, need: Need) -> Vec<Gap> {
        match need {
            Need::Objects(kind) => {
                let mut queries = need.queries();
                if queries.is_empty() {
                    queries.push(Query { kind, scope: Scope::everything() });
                }
                queries.iter().flat_map(|query| self.query_gaps(query)).unique().collect()
            }
            Need::Daemon(daemon) => {
                self.facts.recording(|cx| cx.daemon(daemon).is_ok()).1.into_iter().collect()
            }
            Need::PlatformPods => {
                let gaps = self.facts.recording(|cx| cx.unready_platform_pods().len()).1;
                gaps.into_iter().collect()
            }
            Need::Alerts => Vec::from_iter(self.alert_gap()),
            Need::Services => self.service_gaps(),
            Need::NodeCredentials => self.host_gaps(Role::Node, |host| &host.credential),
            Need::MasterConfigs => self.host_gaps(Role::Master, |host| &host.master_config),
            Need::Signers => self.host_gaps(Role::Master, |host| &host.signer),
            Need::Certificates => self.certificate_gaps(),
            Need::EtcdReach => self.host_gaps(Role::Master, |host| &host.etcd_members),
            Need::System(aspect) => self.system_gaps(aspect),
            Need::InstalledRelease => self.host_gaps(Role::Node, |host| &host.release),
            Need::Bootstrap => self.host_gaps(Role::Node, |host| &host.bootstrap),
            Need::CalicoSetup => self.host_gaps(Role::Node, |host| &host.calico),
            Need::InventoryText if self.inventory_error().is_some() => Vec::new(),
            Need::InventoryText => self.inventory_gaps(|_| true),
            Need::Variable(name) => self.inventory_gaps(|it| it.has_value_of(name)),
            Need::Outline(name) => self.inventory_gaps(|it| it.has_outline_of(name)),
            Need::ConfigPaths => self.host_gaps(Role::Master, |host| &host.config_paths),
            Need::AnsibleVersion
                if self.upgrade_to().is_some() && self.ansible_version().is_none() =>
            {
                let reason = "the control host's version is not known; pass --ansible-version";
                vec![Gap::left_out("ansible", reason)]
            }
            Need::AnsibleVersion => Vec::new(),
        }
    }

    /// Whether the need has something to say about this host, or would if it could be read.
    pub fn covers(self, need: Need, host: &Host) -> bool {
        let cx = self.optional();
        let (role, status) = match need {
            Node::NEED => return host.is(Role::Node) && !matches!(cx.node_of(host), Ok(None)),
            SigningRequest::NEED | BootstrapToken::NEED => return host.is(Role::Node),
            Need::Daemon(daemon) => {
                let is_absent = matches!(cx.find::<DaemonSet>(&daemon.object()), Ok(None));
                return !is_absent && self.covers(Node::NEED, host);
            }
            Need::NodeCredentials => (Role::Node, host.credential.status()),
            Need::InstalledRelease => (Role::Node, host.release.status()),
            Need::Bootstrap => (Role::Node, host.bootstrap.status()),
            Need::CalicoSetup => (Role::Node, host.calico.status()),
            Need::MasterConfigs => (Role::Master, host.master_config.status()),
            Need::Signers => (Role::Master, host.signer.status()),
            Need::Certificates | Need::Services => return true,
            Need::EtcdReach => (Role::Master, host.etcd_members.status()),
            Need::System(aspect) => {
                return aspect.concerns(cx, host) && !aspect.status(&host.system).is_absent();
            }
            Need::ConfigPaths => (Role::Master, host.config_paths.status()),
            Need::Outline(_) | Need::AnsibleVersion => return false,
            Need::Variable(_) => return host.is(Role::Node) && self.may_list(host),
            Need::Objects(_) | Need::PlatformPods | Need::Alerts | Need::InventoryText => {
                return false;
            }
        };
        host.is(role) && !status.is_absent()
    }

    /// False only if the inventory was read, and lacks the host.
    pub fn may_list(self, host: &Host) -> bool {
        self.facts.inventory.known().is_none() || self.listing_of(host).is_some()
    }

    fn inventory_gaps(self, is_collected: impl Fn(&InventoryFacts) -> bool) -> Vec<Gap> {
        let outdated = self.facts.inventory.known().filter(|it| !is_collected(it)).map(|_| {
            let reason = "the snapshot lacks some of its variables; collect a new one";
            Gap::left_out(Source::Inventory.name(), reason)
        });
        self.facts.source_gap(Source::Inventory).or(outdated).into_iter().collect()
    }

    pub(super) fn host_gaps<T>(self, role: Role, fact: impl Fn(&Host) -> &Fact<T>) -> Vec<Gap> {
        if let Some(gap) = self.facts.source_gap(Source::Hosts) {
            return vec![gap];
        }
        if role == Role::Master && self.masters().next().is_none() {
            let reason = "no master was read; name one with --master or -i";
            return vec![Gap::left_out("masters", reason)];
        }
        let hosts = self.hosts().iter().filter(|host| host.is(role));
        hosts.filter_map(|host| host.gap(fact(host))).chain(self.facts.other_hosts_gap()).collect()
    }
}
