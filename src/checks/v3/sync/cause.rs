//! Why a node lacks the annotation that its group's config would give it.

use jiff::{SignedDuration, Timestamp};

use crate::{
    engine::{Evidence, Finding, Severity},
    model::{
        BOOTSTRAP_VARIABLE, CONFIG_HASH_ANNOTATION, ConfigHash, Daemon, DaemonSet, Facts, Host,
        NODE_GROUP_VARIABLE, Node, NodeGroup, ObjectRef, Pod, PodState, selects,
    },
};

/// The pod syncs at its start and then every 180 s.
const TIME_TO_SYNC: SignedDuration = SignedDuration::from_mins(5);
/// What the installer allows since 3.11.23.
const TIME_TO_PULL: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, PartialEq)]
pub enum Cause {
    /// The kubelet is silent, and no host answers to the node's name.
    StaleNode,
    SilentKubelet,
    BlankImage,
    NamespaceSelector,
    Taint(String),
    BadName {
        fault: NameFault,
        correct: Option<String>,
    },
    BadConfigMap(String),
    NoPod,
    CannotPull,
    SlowPull,
    /// The pod has had its time, or keeps crashing.
    Stuck,
    /// The annotation is of other content. Nothing says when the ConfigMap last changed.
    Outdated,
    StillSyncing,
}

#[derive(Debug, PartialEq)]
pub enum NameFault {
    Unset,
    /// Or followed by a blank or a carriage return.
    Quoted,
    Unknown,
}

pub struct Unsynced<'a> {
    pub node: &'a Node,
    pub pod: Option<&'a Pod>,
    /// What the host's sysconfig file names, if the host was read.
    pub group: Option<&'a str>,
    pub cause: Cause,
}

pub fn unsynced_nodes(facts: &Facts) -> Vec<Unsynced<'_>> {
    let set = facts.daemon(Daemon::Sync).filter(|set| set.config_hash != ConfigHash::Nothing);
    let Some(set) = set else { return Vec::new() };
    let can_predict =
        set.config_hash == ConfigHash::OfNodeConfig && facts.cluster.node_groups.known().is_some();
    let examine = |node| {
        let node: &Node = node;
        let host = facts.host(&node.name);
        let group = host.and_then(Host::bootstrap_group);
        let is_as_predicted = match host.and_then(|host| host.bootstrap.known()) {
            Some(_) => node.synced_to.iter().any(|name| Some(name.as_str()) == group),
            None => !node.synced_to.is_empty(),
        };
        let is_synced = node.config_hash.is_some() && (is_as_predicted || !can_predict);
        let pod = set.pods.get(&node.name);
        (!is_synced).then(|| Unsynced {
            node,
            pod,
            group,
            cause: cause(facts, set, node, host, pod),
        })
    };
    facts.cluster.all_nodes().filter_map(examine).collect()
}

fn cause(
    facts: &Facts,
    set: &DaemonSet,
    node: &Node,
    host: Option<&Host>,
    pod: Option<&Pod>,
) -> Cause {
    let has_had_time = |since: Timestamp| facts.collected_at.duration_since(since) > TIME_TO_SYNC;
    let has_run = pod.is_some_and(|pod| pod.state != PodState::Starting);
    if node.silent {
        return if host.is_some_and(Host::was_read) {
            Cause::SilentKubelet
        } else {
            Cause::StaleNode
        };
    }
    if set.has_blank_image {
        return Cause::BlankImage;
    }
    if let Some(cause) = host.and_then(|host| fault_in_config(facts, host)) {
        return cause;
    }
    if let Some(taint) = set.barring_taint(node).filter(|_| pod.is_none()) {
        return Cause::Taint(format!("{}={}:{}", taint.key, taint.value, taint.effect));
    }
    if !has_run && !selects(&facts.project_selector(set).labels, &node.labels) {
        return Cause::NamespaceSelector;
    }
    match pod.map(|pod| &pod.state) {
        None if has_had_time(node.created_at) || !selects(&set.node_selector, &node.labels) => {
            Cause::NoPod
        }
        None => Cause::StillSyncing,
        Some(PodState::Starting) => Cause::SlowPull,
        Some(PodState::CannotPull) => Cause::CannotPull,
        Some(PodState::Crashing) => Cause::Stuck,
        Some(PodState::Running { since, .. }) if !has_had_time(*since) => Cause::StillSyncing,
        Some(PodState::Running { .. }) if node.config_hash.is_some() => Cause::Outdated,
        Some(PodState::Running { .. }) => Cause::Stuck,
    }
}

fn fault_in_config(facts: &Facts, host: &Host) -> Option<Cause> {
    host.bootstrap.known()?;
    let groups = facts.cluster.node_groups.known()?;
    let name = host.bootstrap_group().unwrap_or_default();
    if let Some(group) = groups.get(name) {
        return group.problem.clone().map(Cause::BadConfigMap);
    }
    let bare = name.trim().trim_matches(['"', '\'']);
    let (fault, meant) = match bare {
        "" => (NameFault::Unset, listed_group(facts, host)),
        _ if groups.contains_key(bare) => (NameFault::Quoted, Some(bare)),
        _ => (NameFault::Unknown, listed_group(facts, host)),
    };
    // The kubelet must come back from the config that the corrected name gives it.
    let running = facts.node_of(host).known().and_then(|node| node.runtime);
    let is_usable = |name: &&str| {
        groups.get(*name).is_some_and(|group| {
            group.problem.is_none() && running.is_none_or(|runtime| runtime == group.runtime)
        })
    };
    Some(Cause::BadName { fault, correct: meant.filter(is_usable).map(str::to_owned) })
}

fn listed_group<'a>(facts: &'a Facts, host: &Host) -> Option<&'a str> {
    facts.listing_of(host)?.variable(NODE_GROUP_VARIABLE)?.as_str()
}

impl Unsynced<'_> {
    pub fn finding(&self, facts: &Facts) -> Finding {
        let (summary, advice) = self.explanation();
        let annotation = match &self.node.config_hash {
            Some(hash) => format!("{CONFIG_HASH_ANNOTATION}: {hash}, not that of its group"),
            None => format!("no {CONFIG_HASH_ANNOTATION}"),
        };
        let finding = Finding::new(&self.node.name, summary)
            .with([Evidence::new(ObjectRef::node(&self.node.name), annotation)])
            .with(self.evidence(facts));
        let is_overdue = self
            .pod
            .is_some_and(|pod| facts.collected_at.duration_since(pod.created_at) > TIME_TO_PULL);
        let is_assumed =
            facts.daemon(Daemon::Sync).is_some_and(|set| facts.project_selector(set).is_assumed);
        let finding = match self.cause {
            Cause::SlowPull if is_overdue => finding.at_most(Severity::Warning),
            Cause::SlowPull | Cause::StillSyncing => finding.at_most(Severity::Info),
            Cause::Outdated => finding.at_most(Severity::Warning).suspected(),
            // Without the host, a bad BOOTSTRAP_CONFIG_NAME looks the same.
            Cause::Stuck if self.group.is_none() => finding.suspected(),
            Cause::NamespaceSelector if is_assumed => finding.suspected(),
            _ => finding,
        };
        advice.into_iter().fold(finding, Finding::advising)
    }

    fn explanation(&self) -> (String, Option<&'static str>) {
        let (summary, advice) = match &self.cause {
            Cause::StaleNode => ("a stale Node: its kubelet is silent, and no host of that name was read".into(), Some("If the host is gone, delete the Node: the installer waits for every one.")),
            Cause::SilentKubelet => ("its kubelet does not report, so no sync pod starts there".into(), Some("See the node service's journal.")),
            Cause::BlankImage => ("the sync DaemonSet has no image".into(), Some("Import the `node` ImageStreamTag in openshift-node.")),
            Cause::NamespaceSelector => ("the namespace's node selector keeps the sync pod off it".into(), None),
            Cause::Taint(taint) => (format!("the sync pod does not tolerate its taint {taint}"), Some("Adding the toleration restarts every sync pod and kubelet; lifting the taint for a while does not.")),
            Cause::BadName { fault, correct } => {
                let fault = match fault {
                    NameFault::Unset => "is not set",
                    NameFault::Quoted => "has quotes or blanks, which the sync pod takes for part of the name",
                    NameFault::Unknown => "names a ConfigMap that does not exist",
                };
                let advice = "Set it to a group that has a sound ConfigMap for this node's runtime; playbooks/openshift-master/openshift_node_group.yml creates them.";
                (format!("{BOOTSTRAP_VARIABLE} {fault}"), correct.is_none().then_some(advice))
            }
            Cause::BadConfigMap(problem) => (
                format!("its group's ConfigMap is bad: {problem}"),
                Some("Do not restart the node first: the bad config may be on its disk already. Editing the ConfigMap restarts every kubelet of the group."),
            ),
            Cause::NoPod => ("it has no sync pod".into(), Some("See the DaemonSet's events, and that the controllers run.")),
            Cause::CannotPull => ("its sync pod cannot pull its image".into(), Some("Check the registry, its credentials and the proxy on the node.")),
            Cause::SlowPull => ("its sync pod is still pulling its image, or starting".into(), None),
            Cause::Stuck => ("its sync pod has had its time, and has not annotated it".into(), None),
            Cause::Outdated => ("its annotation is of an older config; after a change, the sync pod may take three minutes".into(), Some("`ocp-fix wait node-config-sync` tells which it is.")),
            Cause::StillSyncing => ("still syncing".into(), None),
        };
        (summary, advice)
    }

    fn evidence(&self, facts: &Facts) -> Option<Evidence> {
        match &self.cause {
            Cause::BadName { .. } => {
                let host = facts.host(&self.node.name)?;
                let bootstrap = host.bootstrap.known()?;
                let in_file = |text: String| Evidence::in_file(host, &bootstrap.path, text);
                Some(match &bootstrap.config_name {
                    Some(setting) => {
                        in_file(format!("{BOOTSTRAP_VARIABLE}={}", setting.value)).at(setting.line)
                    }
                    None => in_file(format!("no {BOOTSTRAP_VARIABLE}")),
                })
            }
            Cause::BadConfigMap(problem) => {
                Some(Evidence::new(NodeGroup::object(self.group?), problem))
            }
            Cause::NamespaceSelector => Some(Evidence::new(
                Daemon::Sync.namespace_object(),
                facts.project_selector(facts.daemon(Daemon::Sync)?).description,
            )),
            _ => self.pod.map(|pod| {
                Evidence::new(
                    ObjectRef::new("v1", "pod", Some(Daemon::Sync.namespace()), &pod.name),
                    pod.state.to_string(),
                )
            }),
        }
    }
}
