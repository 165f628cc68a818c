//! What checks ask for, and what of it is missing.

use super::{Aspect, Backend, Daemon, Fact, Facts, Host, Part, Role, Source, SourceState};
use crate::formats::inventory::InventoryFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nodes,
    NodeGroups,
    /// A DaemonSet with its pods and namespace.
    Daemon(Daemon),
    SigningRequests,
    /// Something that only OpenShift 4 has.
    Platform(Part),
    Budgets,
    AggregatedApis,
    Webhooks,
    /// The copies of objects that a fix has deleted for a while.
    SetAside,
    /// Each node's config and the client certificate that it names.
    NodeCredentials,
    MasterConfigs,
    /// What the masters need to sign a certificate.
    Signers,
    /// Every certificate on every host.
    Certificates,
    CertificateSecrets,
    BootstrapTokens,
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
}

/// Something that a check could not look at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub subject: String,
    pub reason: String,
    /// False for what was left out on purpose.
    pub failed: bool,
}

impl Gap {
    fn in_source(subject: &str, state: &SourceState) -> Option<Self> {
        let (reason, failed) = match state {
            SourceState::Read(_) => return None,
            SourceState::LeftOut(reason) => (reason.clone(), false),
            SourceState::Failed(reason) => (reason.clone(), true),
        };
        Some(Self { subject: subject.to_owned(), reason, failed })
    }

    fn in_fact(subject: &str, fact: Fact<()>) -> Option<Self> {
        match fact {
            Fact::Known(()) | Fact::Absent => None,
            Fact::Unknown(reason) => Self::in_source(subject, &SourceState::Failed(reason)),
            Fact::NotCollected => Self::in_source(subject, &SourceState::default()),
        }
    }
}

impl Host {
    /// Why one of this host's facts is not settled.
    pub fn gap<T>(&self, fact: &Fact<T>) -> Option<Gap> {
        Gap::in_source(self.subject(), &self.state)
            .or_else(|| Gap::in_fact(self.subject(), fact.status()))
    }
}

impl Facts {
    pub fn source_gap(&self, source: Source) -> Option<Gap> {
        Gap::in_source(source.name(), self.sources.of(source))
    }

    /// OpenShift 4 has no use for hosts or an inventory, so nothing is lost without them.
    pub fn is_moot(&self, gap: &Gap) -> bool {
        let sources = [Source::Hosts, Source::Inventory].map(Source::name);
        self.platform().is_some() && !gap.failed && sources.contains(&gap.subject.as_str())
    }

    pub fn gaps(&self, need: Need) -> Vec<Gap> {
        match need {
            Need::Nodes => self.api_gaps("nodes", &self.cluster.nodes),
            Need::NodeCredentials => self.host_gaps(Role::Node, |host| &host.credential),
            Need::MasterConfigs => self.host_gaps(Role::Master, |host| &host.master_config),
            Need::Signers => self.host_gaps(Role::Master, |host| &host.signer),
            Need::Certificates => self.certificate_gaps(),
            Need::CertificateSecrets => self.api_gaps("secrets", &self.cluster.certificate_secrets),
            Need::BootstrapTokens => {
                self.api_gaps("bootstrap tokens", &self.cluster.bootstrap_tokens)
            }
            Need::NodeGroups => self.api_gaps("node groups", &self.cluster.node_groups),
            Need::Daemon(daemon) => self.api_gaps(
                &daemon.object().to_string(),
                self.cluster.daemons.get(&daemon).unwrap_or(&Fact::NotCollected),
            ),
            Need::SigningRequests => {
                self.api_gaps("signing requests", &self.cluster.signing_requests)
            }
            Need::Platform(part) => {
                let status = self.platform().map(|platform| platform.status_of(part));
                let (subject, status) = status.unwrap_or(("", Fact::Absent));
                self.api_gaps(subject, &status)
            }
            Need::Budgets => self.api_gaps("disruption budgets", &self.cluster.budgets),
            Need::AggregatedApis => self.api_gaps("API services", &self.cluster.unavailable_apis),
            Need::Webhooks => {
                [self.api_gaps("webhooks", &self.cluster.webhooks), self.unseen_webhooks()].concat()
            }
            Need::SetAside => self.api_gaps("saved copies", &self.cluster.set_aside),
            Need::EtcdReach => self.host_gaps(Role::Master, |host| &host.etcd_members),
            Need::System(aspect) => self.system_gaps(aspect),
            Need::InstalledRelease => self.host_gaps(Role::Node, |host| &host.release),
            Need::Bootstrap => self.host_gaps(Role::Node, |host| &host.bootstrap),
            Need::CalicoSetup => self.host_gaps(Role::Node, |host| &host.calico),
            Need::InventoryText if self.inventory_error.is_some() => Vec::new(),
            Need::InventoryText => self.inventory_gaps(|_| true),
            Need::Variable(name) => self.inventory_gaps(|it| it.has_value_of(name)),
            Need::Outline(name) => self.inventory_gaps(|it| it.has_outline_of(name)),
            Need::ConfigPaths => self.host_gaps(Role::Master, |host| &host.config_paths),
            Need::AnsibleVersion if self.upgrade_to.is_some() && self.ansible_version.is_none() => {
                let reason = "the control host's version is not known; pass --ansible-version";
                vec![Gap { subject: "ansible".into(), reason: reason.into(), failed: false }]
            }
            Need::AnsibleVersion => Vec::new(),
        }
    }

    /// Whether the need has something to say about this host, or would if it could be read.
    pub fn covers(&self, need: Need, host: &Host) -> bool {
        let (role, status) = match need {
            Need::SigningRequests => return host.is(Role::Node),
            Need::Nodes => (Role::Node, self.node_of(host).status()),
            Need::Daemon(daemon) => {
                let daemon_set = self.cluster.daemons.get(&daemon);
                return !daemon_set.is_some_and(Fact::is_absent) && self.covers(Need::Nodes, host);
            }
            Need::NodeCredentials => (Role::Node, host.credential.status()),
            Need::InstalledRelease => (Role::Node, host.release.status()),
            Need::Bootstrap => (Role::Node, host.bootstrap.status()),
            Need::CalicoSetup => (Role::Node, host.calico.status()),
            Need::MasterConfigs => (Role::Master, host.master_config.status()),
            Need::Signers => (Role::Master, host.signer.status()),
            Need::Certificates => return true,
            Need::CertificateSecrets => return false,
            Need::BootstrapTokens => return host.is(Role::Node),
            Need::EtcdReach => (Role::Master, host.etcd_members.status()),
            Need::System(aspect) => {
                return aspect.concerns(self, host) && !aspect.status(&host.system).is_absent();
            }
            Need::ConfigPaths => (Role::Master, host.config_paths.status()),
            Need::Outline(_) | Need::AnsibleVersion => return false,
            Need::Variable(_) => return host.is(Role::Node) && self.may_list(host),
            Need::Budgets | Need::AggregatedApis | Need::Webhooks | Need::SetAside => return false,
            Need::NodeGroups | Need::InventoryText | Need::Platform(_) => return false,
        };
        host.is(role) && !status.is_absent()
    }

    /// False only if the inventory was read, and lacks the host.
    pub fn may_list(&self, host: &Host) -> bool {
        self.inventory.known().is_none() || self.listing_of(host).is_some()
    }

    fn inventory_gaps(&self, is_collected: impl Fn(&InventoryFacts) -> bool) -> Vec<Gap> {
        let outdated = self.inventory.known().filter(|it| !is_collected(it)).map(|_| Gap {
            subject: Source::Inventory.name().to_owned(),
            reason: "the snapshot lacks some of its variables; collect a new one".to_owned(),
            failed: false,
        });
        self.source_gap(Source::Inventory).or(outdated).into_iter().collect()
    }

    fn api_gaps<T>(&self, subject: &str, fact: &Fact<T>) -> Vec<Gap> {
        self.source_gap(Source::Api)
            .or_else(|| Gap::in_fact(subject, fact.status()))
            .or_else(|| {
                let caveat = self.cluster.caveats.get(subject)?;
                Gap::in_source(subject, &SourceState::LeftOut(caveat.clone()))
            })
            .into_iter()
            .collect()
    }

    fn unseen_webhooks(&self) -> Vec<Gap> {
        let hooks = self.cluster.webhooks.items().iter().flat_map(|set| &set.strict_hooks);
        let gaps = hooks.filter(|hook| hook.backend == Backend::Unseen).map(|hook| Gap {
            subject: hook.service.to_string(),
            reason: "the must-gather lacks this webhook's Service, whose namespace may be gone"
                .to_owned(),
            failed: false,
        });
        gaps.collect()
    }

    pub(super) fn host_gaps<T>(&self, role: Role, fact: impl Fn(&Host) -> &Fact<T>) -> Vec<Gap> {
        if let Some(gap) = self.source_gap(Source::Hosts) {
            return vec![gap];
        }
        if role == Role::Master && self.masters().next().is_none() {
            let reason = "no master was read; name one with --master or -i".to_owned();
            return vec![Gap { subject: "masters".to_owned(), reason, failed: false }];
        }
        let hosts = self.hosts().iter().filter(|host| host.is(role));
        hosts.filter_map(|host| host.gap(fact(host))).collect()
    }
}
