//! A healthy cluster as facts, for tests to break in one way at a time.

use std::{collections::BTreeSet, sync::LazyLock};

use jiff::{SignedDuration, Timestamp};

use crate::{
    checks,
    engine::{Catalog, Finding, PlanOptions, Selection, assess},
    formats::{inventory, pki::Certificate},
    model::*,
    plan::Plan,
};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| checks::catalog(&[]).unwrap());
pub const NOW: Timestamp = Timestamp::constant(1_600_000_000, 0);
const NAMES: [&str; 3] = ["master1", "node1", "node2"];

pub fn minutes_ago(minutes: i64) -> Timestamp {
    NOW - SignedDuration::from_mins(minutes)
}

pub struct Case {
    pub facts: Facts,
    pub options: PlanOptions,
    id: &'static str,
}

impl Case {
    /// `master1`, `node1` and `node2`, with Calico, all synced, on Docker.
    pub fn healthy(id: &'static str, release: &str) -> Self {
        let mut facts = Facts::default();
        facts.collected_at = NOW;
        facts.stated_release = release.parse().ok();
        facts.ansible_version = "2.6.20".parse().ok();
        (facts.sources.api, facts.sources.hosts) =
            (SourceState::Read(String::new()), SourceState::Read(String::new()));
        facts.hosts_mut().extend(NAMES.map(host));
        let mut case = Self { facts, options: PlanOptions::default(), id };
        LazyLock::force(&CATALOG);
        for kind in Declaration::all() {
            case.facts.cluster.objects.intake(kind).mark_read(Scope::everything());
        }
        for name in NAMES {
            case.add(&Node::named(name), node(name));
        }
        for role in ["master", "compute"] {
            let group = case.group(&format!("node-config-{role}"));
            (group.has_cluster_cidr, group.labels) = (true, role_label(role));
        }
        for daemon in [Daemon::Calico, Daemon::ProxyAndDns, Daemon::Sync] {
            case.add_daemon(daemon);
        }
        case.daemon(Daemon::Calico).node_selector = parse_labels("projectcalico.org/ds-ready=true");
        case.daemon(Daemon::Sync).config_hash = ConfigHash::OfNodeConfig;
        let all = assess(&CATALOG, &case.facts, &Selection::default());
        assert!(all.findings.is_empty() && all.is_complete(), "{all:?}");
        case
    }

    /// `variables` go into `[OSEv3:vars]`, and `node2` onto that host's line.
    pub fn with_inventory(&mut self, variables: &str, node2: &str) {
        let nodes = format!(
            "master1 {NODE_GROUP_VARIABLE}=node-config-master\nnode1\nnode2 {node2}\n[nodes:vars]\n{NODE_GROUP_VARIABLE}=node-config-compute"
        );
        self.with_inventory_text(&format!("[OSEv3:children]\nmasters\nnodes\n[OSEv3:vars]\n{variables}\n[masters]\nmaster1\n[nodes]\n{nodes}\n"));
    }

    pub fn with_inventory_text(&mut self, text: &str) {
        let needs = CATALOG.needs(&Selection::default());
        self.facts.inventory = Fact::Known(read_inventory(text, &needs));
        self.facts.sources.inventory = SourceState::Read(String::new());
    }

    pub fn host(&mut self, name: &str) -> &mut Host {
        self.facts.hosts_mut().iter_mut().find(|host| host.name == name).unwrap()
    }

    pub fn make_unreachable(&mut self, name: &str) {
        let host = self.host(name);
        *host = Host {
            name: name.into(),
            inventory_name: Some(name.into()),
            roles: host.roles.clone(),
            state: SourceState::Failed("down".into()),
            ..Host::default()
        };
    }

    pub fn objects<K: Kind>(&mut self) -> &mut Collection<K> {
        self.facts.cluster.objects.collection_mut()
    }

    pub fn add<K: Kind>(&mut self, name: &ObjectRef, object: K) -> &mut K {
        self.objects().insert(name.namespace.as_deref(), &name.name, object);
        self.object(name)
    }

    pub fn object<K: Kind>(&mut self, name: &ObjectRef) -> &mut K {
        self.objects().get_mut(name.namespace.as_deref(), &name.name).unwrap()
    }

    /// As if every read of this kind had failed.
    pub fn make_unreadable<K: Kind>(&mut self) {
        let failure =
            Unread { scope: Scope::everything(), reason: "forbidden".into(), failed: true };
        *self.objects::<K>() = Collection::default();
        self.objects::<K>().coverage.unread.push(failure);
    }

    pub fn node(&mut self, name: &str) -> &mut Node {
        self.object(&Node::named(name))
    }

    /// With a ready pod called `on-NODE` on each node, in a namespace that selects every node.
    pub fn add_daemon(&mut self, daemon: Daemon) -> &mut DaemonSet {
        let (namespace, labels) = (daemon.namespace(), parse_labels("app=daemon"));
        self.add(&daemon.namespace_object(), Namespace { node_selector: Some(String::new()) });
        for node in NAMES {
            let pod = Pod { labels: labels.clone(), ..pod_on(node) };
            self.add(&Pod::named_in(namespace, &pod.name), pod);
        }
        let set =
            DaemonSet { namespace: namespace.into(), pod_labels: labels, ..DaemonSet::default() };
        self.add(&daemon.object(), set)
    }

    pub fn daemon(&mut self, daemon: Daemon) -> &mut DaemonSet {
        self.object(&daemon.object())
    }

    pub fn daemon_pod(&mut self, daemon: Daemon, node: &str) -> &mut Pod {
        self.object(&Pod::named_in(daemon.namespace(), &pod_on(node).name))
    }

    pub fn daemon_namespace(&mut self, daemon: Daemon) -> &mut Namespace {
        self.object(&daemon.namespace_object())
    }

    pub fn remove_pods_on(&mut self, node: &str) {
        self.objects::<Pod>().retain(|pod| pod.node.as_deref() != Some(node));
    }

    pub fn group(&mut self, name: &str) -> &mut NodeGroup {
        let object = NodeGroup::object(name);
        let known = self.facts.cx().node_group(name).unwrap().cloned();
        let group = self.add(&object, known.unwrap_or_default());
        group.name = name.to_owned();
        group
    }

    pub fn master_config(&mut self) -> &mut MasterConfig {
        known(&mut self.host("master1").master_config)
    }

    pub fn findings(&self) -> Vec<Finding> {
        let selection = Selection { only: vec![self.id.to_owned()], ..Selection::default() };
        assess(&CATALOG, &self.facts, &selection).findings
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert!(self.findings().is_empty(), "{:#?}", self.findings());
    }

    /// The only finding, as `subject severity confidence fix`, whose summary must have `words` in it.
    #[track_caller]
    pub fn finds(&self, words: &str) -> String {
        let [finding] = &self.findings()[..] else { panic!("{:#?}", self.findings()) };
        assert!(finding.summary.contains(words), "{}", finding.summary);
        format!(
            "{} {:?} {:?} {:?}",
            finding.subject, finding.severity, finding.confidence, finding.fix
        )
        .to_lowercase()
    }

    pub fn plan(&self) -> Plan {
        let findings = self.findings();
        CATALOG.get(self.id).unwrap().plan(
            &self.facts,
            &findings.iter().collect::<Vec<_>>(),
            &self.options,
        )
    }

    /// Each step as `subject: description`.
    pub fn steps(&self) -> Vec<String> {
        self.plan()
            .tasks()
            .flat_map(|task| task.steps.iter().map(|step| format!("{}: {step}", task.subject)))
            .collect()
    }

    #[track_caller]
    pub fn is_hindered_by(&self, words: &str) {
        let obstacles = self.plan().obstacles;
        assert!(obstacles.iter().any(|obstacle| obstacle.contains(words)), "{obstacles:?}");
    }
}

pub fn read_inventory(text: &str, needs: &BTreeSet<Need>) -> inventory::InventoryFacts {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    crate::sources::inventory_facts(&inventory::load(&[file.path().to_owned()]).unwrap(), needs)
}

pub fn known<T>(fact: &mut Fact<T>) -> &mut T {
    let Fact::Known(value) = fact else { panic!("not known") };
    value
}

pub fn running() -> Unit {
    Unit { running: true, active: true, started_at: Some(minutes_ago(60)) }
}

pub fn service(component: Component, unit: &str) -> HostService {
    let (unit, started_at) = (Some(unit.to_owned()), Some(minutes_ago(60)));
    HostService { component, unit, started_at, ..HostService::default() }
}

fn certificate(common_name: String) -> Certificate {
    Certificate {
        common_name,
        groups: vec![NODES_GROUP.into()],
        not_before: minutes_ago(600),
        not_after: minutes_ago(-600_000),
        ..Certificate::default()
    }
}

pub fn credential(certified: &str) -> Credential {
    let certificate = certificate(format!("{NODE_USER_PREFIX}{certified}"));
    Credential {
        path: format!("{NODE_DIR}/{}.kubeconfig", certificate.common_name),
        signed_by: Some(certificate.fingerprint.clone()),
        certificate: Some(certificate),
        key_matches: true,
        ..Credential::default()
    }
}

fn role_of(name: &str) -> &'static str {
    if name.starts_with("master") { "master" } else { "compute" }
}

fn role_label(role: &str) -> Labels {
    parse_labels(&format!("{ROLE_LABEL_PREFIX}{role}=true"))
}

pub fn host(name: &str) -> Host {
    let config_name = Some(Located { value: format!("node-config-{}", role_of(name)), line: 4 });
    let units = [
        "origin-node",
        "origin-master-api",
        "origin-master-controllers",
        DOCKER_UNIT,
        NETWORK_MANAGER_UNIT,
    ];
    let node = Host {
        name: name.into(),
        inventory_name: Some(name.into()),
        roles: [Role::Node].into(),
        state: SourceState::Read(name.into()),
        release: Fact::Absent,
        units: Fact::Known(units.map(|unit| (unit.to_owned(), running())).into()),
        services: Fact::Known(vec![service(Component::Kubelet, "origin-node")]),
        node_config: Fact::Known(NodeConfig {
            node_name: Some(name.into()),
            modified_at: Some(minutes_ago(90)),
            ..NodeConfig::default()
        }),
        credential: Fact::Known(credential(name)),
        bootstrap: Fact::Known(Bootstrap {
            path: "/etc/sysconfig/origin-node".into(),
            config_name,
            name_override: None,
        }),
        calico: Fact::Known(CalicoSetup {
            has_legacy_unit: false,
            spares_interfaces: true,
            has_settings_file: false,
        }),
        ..Host::default()
    };
    if role_of(name) != "master" {
        return node;
    }
    let etcd = EtcdMember {
        name: "etcd1".into(),
        port: 2379,
        line: 1,
        addresses: vec![[192, 0, 2, 31].into()],
        reach: Reach::Open,
        health: Some(MemberHealth::Healthy),
        loopback_entries: Vec::new(),
    };
    Host {
        roles: [Role::Master, Role::Node].into(),
        master_config: Fact::Known(MasterConfig {
            default_node_selector: format_labels(&role_label("compute")),
            has_build_defaults: true,
            ..MasterConfig::default()
        }),
        services: Fact::Known(vec![
            service(Component::Kubelet, "origin-node"),
            service(Component::Api, "origin-master-api"),
            service(Component::Controllers, "origin-master-controllers"),
        ]),
        config_paths: Fact::Known(ConfigPaths::default()),
        authorities: Fact::Known(vec![certificate("signer".into())]),
        signer: Fact::Known(Signer {
            last_serial: if name == "master1" { Fact::Known(9) } else { Fact::Absent },
            ..Signer::default()
        }),
        etcd_members: Fact::Known(vec![etcd]),
        ..node
    }
}

fn node(name: &str) -> Node {
    let mut labels = role_label(role_of(name));
    labels.insert("projectcalico.org/ds-ready".into(), "true".into());
    Node {
        name: name.into(),
        created_at: minutes_ago(600),
        labels,
        ready: true,
        runtime: Some(Runtime::Docker),
        config_hash: Some("0123".into()),
        synced_to: vec![format!("node-config-{}", role_of(name))],
        ..Node::default()
    }
}

pub fn pod_on(node: &str) -> Pod {
    Pod {
        name: format!("on-{node}"),
        created_at: minutes_ago(60),
        node: Some(node.to_owned()),
        state: PodState::Running { since: minutes_ago(60), ready: true },
        ..Pod::default()
    }
}
