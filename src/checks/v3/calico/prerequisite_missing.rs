use std::collections::BTreeSet;

use itertools::Itertools;

use super::pod_is_ready;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{
        Daemon, DaemonSet, Facts, Host, NAMESPACE_SELECTOR, Need, Node, NodeGroup, ObjectRef,
        PodState, selects,
    },
    plan::{Action, Impact, Plan, StageKind, Task},
};

const DAEMONS: [Daemon; 2] = [Daemon::Calico, Daemon::ProxyAndDns];
const CREDENTIALS_VARIABLE: &str = "calico_image_credentials";

pub struct CalicoPrerequisiteMissing;

impl Check for CalicoPrerequisiteMissing {
    fn needs(&self) -> &'static [Need] {
        &[
            Need::Nodes,
            Need::NodeGroups,
            Need::Daemon(Daemon::Calico),
            Need::Daemon(Daemon::ProxyAndDns),
        ]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::MasterConfigs, Need::Bootstrap, Need::Variable(CREDENTIALS_VARIABLE)]
    }

    fn judges(&self, _facts: &Facts, _host: &Host) -> bool {
        false
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(calico) = facts.daemon(Daemon::Calico) else {
            return Vec::new();
        };
        // Until 3.10 the node service is its own proxy, and the upgrade brings the DaemonSet.
        let proxy = missing_proxy(facts)
            .filter(|_| facts.cluster.node_groups.known().is_some_and(|groups| !groups.is_empty()));
        let namespaces = DAEMONS.into_iter().filter_map(|daemon| narrow_namespace(facts, daemon));
        proxy
            .into_iter()
            .chain(groups_without_cidr(facts))
            .chain(missing_pull_secrets(facts, calico))
            .chain(namespaces)
            .collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan =
            Plan::new("The namespace's selector keeps the network's pods off some nodes again.");
        let subjects = subjects(findings);
        let tasks = DAEMONS
            .into_iter()
            .filter_map(|daemon| widening(facts, daemon))
            .filter(|task| subjects.contains(task.subject.as_str()));
        plan.repair(
            "Let the network's pods onto every node",
            StageKind::OneAtATime,
            tasks.collect(),
        );
        plan
    }
}

fn missing_proxy(facts: &Facts) -> Option<Finding> {
    facts.cluster.daemons.get(&Daemon::ProxyAndDns).filter(|set| set.is_absent())?;
    let finding = Finding::new(
        Daemon::ProxyAndDns.object(),
        "does not exist, so under Calico nothing serves Services or cluster DNS",
    );
    Some(
        finding
            .with([Evidence::new(Daemon::Calico.object(), "exists")])
            .advising("Run the install again with openshift-ansible 3.10.51 or later."),
    )
}

fn groups_without_cidr(facts: &Facts) -> impl Iterator<Item = Finding> {
    let synced = facts.cluster.all_nodes().flat_map(|node| &node.synced_to).map(String::as_str);
    let in_use: BTreeSet<_> =
        facts.node_hosts().filter_map(Host::bootstrap_group).chain(synced).collect();
    let groups = facts.cluster.node_groups.known().into_iter().flatten();
    let lacking = groups.filter(move |(name, group)| {
        (in_use.is_empty() || in_use.contains(name.as_str()))
            && group.problem.is_none()
            && !group.has_cluster_cidr
    });
    lacking.map(|(name, _)| {
        Finding::new(NodeGroup::object(name), "has no cluster-cidr, so kube-proxy cannot tell traffic from outside the cluster")
            .with([Evidence::new(NodeGroup::object(name), "no proxyArguments.cluster-cidr")])
            .advising("Editing it restarts every kubelet of the group within three minutes, so do that in a maintenance window.")
    })
}

fn missing_pull_secrets(facts: &Facts, calico: &DaemonSet) -> Vec<Finding> {
    let secret =
        |name: &str| ObjectRef::new("v1", "secret", Some(Daemon::Calico.namespace()), name);
    let dangling = calico.missing_pull_secrets.iter().map(|name| {
        Finding::new(secret(name), "does not exist, and calico-node pulls its images with it")
            .with([Evidence::new(Daemon::Calico.object(), format!("imagePullSecrets: {name}"))])
    });
    let cannot_pull = calico.pull_secrets.is_empty()
        && calico.pods.values().any(|pod| pod.state == PodState::CannotPull);
    let ignored =
        facts.cluster_definition(CREDENTIALS_VARIABLE).filter(|_| cannot_pull).map(|variable| {
            Finding::new(
                secret("calico-pull-secret"),
                "calico-node cannot pull its images, and does not use the inventory's credentials",
            )
            .with([variable.into()])
        });
    dangling.chain(ignored).collect()
}

fn excluded_nodes<'a>(facts: &'a Facts, set: &DaemonSet) -> Vec<&'a Node> {
    let selector = facts.project_selector(set);
    // A pod that runs there shows an assumed selector to be wrong.
    let is_disproved = |node: &Node| {
        selector.is_assumed && set.pods.get(&node.name).is_some_and(|pod| pod.is_ready())
    };
    let excluded = facts
        .cluster
        .all_nodes()
        .filter(|node| !selects(&selector.labels, &node.labels))
        .collect_vec();
    if excluded.iter().any(|node| is_disproved(node)) { Vec::new() } else { excluded }
}

fn narrow_namespace(facts: &Facts, daemon: Daemon) -> Option<Finding> {
    let set = facts.daemon(daemon)?;
    let excluded = excluded_nodes(facts, set);
    let (first, selector) = (excluded.first()?, facts.project_selector(set));
    let summary = format!(
        "its node selector keeps {} off {} of the nodes, such as {}",
        daemon.object().name,
        excluded.len(),
        first.name
    );
    let finding = Finding::new(daemon.namespace_object(), summary)
        .with([Evidence::new(daemon.namespace_object(), selector.description)]);
    Some(if selector.is_assumed { finding.suspected() } else { finding })
}

fn widening(facts: &Facts, daemon: Daemon) -> Option<Task> {
    let set = facts.daemon(daemon)?;
    let weakening = Impact::WeakensPolicy(format!(
        "Any pod of {} may then run on any node, masters included.",
        daemon.namespace()
    ));
    let annotation =
        Action::annotate(daemon.namespace_object(), NAMESPACE_SELECTOR, "").with([weakening]);
    let wanted = excluded_nodes(facts, set)
        .into_iter()
        .filter(|node| selects(&set.node_selector, &node.labels));
    let proofs = wanted.filter_map(|node| pod_is_ready(daemon, set, node)).map_into();
    Some(
        Task::new(
            &daemon.namespace_object().to_string(),
            std::iter::once(annotation).chain(proofs),
        )
        .broken_before(true),
    )
}
