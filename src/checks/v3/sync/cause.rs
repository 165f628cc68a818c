//! Why a node lacks the annotation that its group's config would give it.

use jiff::{SignedDuration, Timestamp};

use crate::{
    engine::{Evidence, Finding, Severity},
    model::{
        BOOTSTRAP_VARIABLE, CONFIG_HASH_ANNOTATION, ConfigHash, Cx, Daemon, Host, Kind,
        NODE_GROUP_VARIABLE, Node, NodeGroup, Pod, PodState, ProjectSelector, Unknown, Workload,
        selects,
    },
};

/// The pod syncs at its start and then every 180 s.
const TIME_TO_SYNC: SignedDuration = SignedDuration::from_mins(5);
/// What the installer allows since 3.11.23.
const TIME_TO_PULL: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, PartialEq)]
pub enum Cause {
    /// The kubelet is silent, and no host with the node's name was read.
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
    /// The pod has run long enough to sync and has not, or it keeps crashing.
    Stuck,
    /// The annotation is the hash of another config. Nothing says when the ConfigMap last changed.
    Outdated,
    StillSyncing,
}

#[derive(Debug, PartialEq)]
pub enum NameFault {
    Unset,
    /// In quotes, or followed by a blank or a carriage return.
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

/// The sync DaemonSet, with what is worked out once for all nodes.
pub struct SyncDaemon<'a> {
    pub workload: Workload<'a>,
    pub selector: ProjectSelector,
    has_all_groups: bool,
}

impl<'a> SyncDaemon<'a> {
    /// `None` if there is none, or if it does not annotate nodes.
    pub fn read(cx: Cx<'a>) -> Result<Option<Self>, Unknown> {
        let workload =
            cx.daemon(Daemon::Sync)?.filter(|it| it.set.config_hash != ConfigHash::Nothing);
        Ok(workload.map(|workload| Self {
            selector: cx.project_selector(&workload),
            has_all_groups: cx.require(NodeGroup::NEED).is_ok(),
            workload,
        }))
    }

    /// Whether a node's annotation can be computed from its group's ConfigMap.
    pub fn is_predictable(&self) -> bool {
        self.workload.set.config_hash == ConfigHash::OfNodeConfig
    }

    pub fn unsynced_nodes(&self, cx: Cx<'a>) -> Vec<Unsynced<'a>> {
        cx.seen::<Node>().filter_map(|node| self.examine(cx, node)).collect()
    }

    fn examine(&self, cx: Cx<'a>, node: &'a Node) -> Option<Unsynced<'a>> {
        let host = cx.host(&node.name);
        let group = host.and_then(Host::bootstrap_group);
        let is_as_predicted = match host.and_then(|host| host.bootstrap.known()) {
            Some(_) => node.synced_to.iter().any(|name| Some(name.as_str()) == group),
            None => !node.synced_to.is_empty(),
        };
        let is_group_read = group.map_or(self.has_all_groups, |name| cx.node_group(name).is_ok());
        let is_outdated = self.is_predictable() && is_group_read && !is_as_predicted;
        let pod = self.workload.pods.get(node.name.as_str()).copied();
        (node.config_hash.is_none() || is_outdated).then(|| Unsynced {
            node,
            pod,
            group,
            cause: cause(cx, self, node, host, pod),
        })
    }
}

fn cause(cx: Cx, sync: &SyncDaemon, node: &Node, host: Option<&Host>, pod: Option<&Pod>) -> Cause {
    let set = sync.workload.set;
    let is_overdue = |since: Timestamp| cx.age_of(since) > TIME_TO_SYNC;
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
    if let Some(cause) = host.and_then(|host| fault_in_config(cx, node, host)) {
        return cause;
    }
    if let Some(taint) = set.blocking_taint(node).filter(|_| pod.is_none()) {
        let value = taint.value.as_deref().unwrap_or_default();
        return Cause::Taint(format!("{}={value}:{}", taint.key, taint.effect));
    }
    if !has_run && !selects(&sync.selector.labels, &node.labels) {
        return Cause::NamespaceSelector;
    }
    match pod.map(|pod| &pod.state) {
        None if is_overdue(node.created_at) || !selects(&set.node_selector, &node.labels) => {
            Cause::NoPod
        }
        None => Cause::StillSyncing,
        Some(PodState::Starting) => Cause::SlowPull,
        Some(PodState::CannotPull) => Cause::CannotPull,
        Some(PodState::Crashing) => Cause::Stuck,
        Some(PodState::Running { since, .. }) if !is_overdue(*since) => Cause::StillSyncing,
        Some(PodState::Running { .. }) if node.config_hash.is_some() => Cause::Outdated,
        Some(PodState::Running { .. }) => Cause::Stuck,
    }
}

/// `None` if there is no fault, or if the host or the ConfigMap was not read.
fn fault_in_config(cx: Cx, node: &Node, host: &Host) -> Option<Cause> {
    host.bootstrap.known()?;
    let name = host.bootstrap_group().unwrap_or_default();
    if let Some(group) = cx.node_group(name).ok()? {
        return group.problem.clone().map(Cause::BadConfigMap);
    }
    let bare = name.trim().trim_matches(['"', '\'']);
    let (fault, intended) = match (bare, cx.node_group(bare).ok()?) {
        ("", _) => (NameFault::Unset, listed_group(cx, host)),
        (_, Some(group)) => (NameFault::Quoted, Some(group)),
        (_, None) => (NameFault::Unknown, listed_group(cx, host)),
    };
    // The kubelet restarts with that group's config, so the config must work on this node.
    let usable = intended.filter(|group| {
        group.problem.is_none() && node.runtime.is_none_or(|runtime| runtime == group.runtime)
    });
    Some(Cause::BadName { fault, correct: usable.map(|group| group.name.clone()) })
}

fn listed_group<'a>(cx: Cx<'a>, host: &Host) -> Option<&'a NodeGroup> {
    // Optional: without the inventory, only this node is left to be fixed by hand.
    let name = cx.optional().variable_for(host, NODE_GROUP_VARIABLE)?.as_str()?;
    cx.node_group(name).ok()?
}

impl Unsynced<'_> {
    pub fn finding(&self, cx: Cx, sync: &SyncDaemon) -> Finding {
        let (summary, advice) = self.explanation();
        let annotation = match &self.node.config_hash {
            Some(hash) => format!("{CONFIG_HASH_ANNOTATION}: {hash}, not that of its group"),
            None => format!("no {CONFIG_HASH_ANNOTATION}"),
        };
        let finding = Finding::new(&self.node.name, summary)
            .with([Evidence::new(Node::named(&self.node.name), annotation)])
            .with(self.evidence(cx, sync));
        let is_overdue = self.pod.is_some_and(|pod| cx.age_of(pod.created_at) > TIME_TO_PULL);
        let is_group_read = self.group.is_some_and(|name| cx.node_group(name).is_ok());
        let finding = match self.cause {
            Cause::SlowPull if is_overdue => finding.at_most(Severity::Warning),
            Cause::SlowPull | Cause::StillSyncing => finding.at_most(Severity::Info),
            Cause::Outdated => finding.at_most(Severity::Warning).suspected(),
            // A bad BOOTSTRAP_CONFIG_NAME or a bad ConfigMap looks the same.
            Cause::Stuck if !is_group_read => finding.suspected(),
            Cause::NamespaceSelector if sync.selector.is_assumed => finding.suspected(),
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
            Cause::Taint(taint) => (format!("the sync pod does not tolerate its taint {taint}"), Some("Adding the toleration restarts every sync pod and kubelet; removing the taint temporarily does not.")),
            Cause::BadName { fault, correct } => {
                let fault = match fault {
                    NameFault::Unset => "is not set",
                    NameFault::Quoted => "has quotes or blanks, which the sync pod reads as part of the name",
                    NameFault::Unknown => "names a ConfigMap that does not exist",
                };
                let advice = "Set it to a group that has a valid ConfigMap for this node's runtime; playbooks/openshift-master/openshift_node_group.yml creates them.";
                (format!("{BOOTSTRAP_VARIABLE} {fault}"), correct.is_none().then_some(advice))
            }
            Cause::BadConfigMap(problem) => (
                format!("its group's ConfigMap is bad: {problem}"),
                Some("Do not restart the node first: the bad config may be on its disk already. Editing the ConfigMap restarts every kubelet of the group."),
            ),
            Cause::NoPod => ("it has no sync pod".into(), Some("See the DaemonSet's events, and that the controllers run.")),
            Cause::CannotPull => ("its sync pod cannot pull its image".into(), Some("Check the registry, its credentials and the proxy on the node.")),
            Cause::SlowPull => ("its sync pod is still pulling its image, or starting".into(), None),
            Cause::Stuck => ("its sync pod should have annotated it by now, and has not".into(), None),
            Cause::Outdated => ("its annotation is for an older config; after a change, the sync pod may take three minutes".into(), Some("`ocp-fix wait node-config-sync` shows whether the pod is only slow.")),
            Cause::StillSyncing => ("still syncing".into(), None),
        };
        (summary, advice)
    }

    fn evidence(&self, cx: Cx, sync: &SyncDaemon) -> Option<Evidence> {
        match &self.cause {
            Cause::BadName { .. } => {
                let host = cx.host(&self.node.name)?;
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
            Cause::NamespaceSelector => {
                Some(Evidence::new(Daemon::Sync.namespace_object(), &sync.selector.description))
            }
            _ => self.pod.map(|pod| {
                Evidence::new(
                    Pod::named_in(Daemon::Sync.namespace(), &pod.name),
                    pod.state.to_string(),
                )
            }),
        }
    }
}
