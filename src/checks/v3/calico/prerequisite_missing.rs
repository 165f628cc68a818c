use std::collections::BTreeSet;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::pod_is_ready;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{
        Cx, Daemon, DaemonSet, Host, Kind, NAMESPACE_SELECTOR, Need, Node, NodeGroup, ObjectRef,
        PodState, PullSecret, Unknown, Workload, selects,
    },
    plan::{Action, Impact, Plan, StageKind, Task},
};

const DAEMONS: [Daemon; 2] = [Daemon::Calico, Daemon::ProxyAndDns];
const CREDENTIALS_VARIABLE: &str = "calico_image_credentials";

pub struct CalicoPrerequisiteMissing;

impl Check for CalicoPrerequisiteMissing {
    fn needs(&self) -> &'static [Need] {
        &[
            Node::NEED,
            NodeGroup::NEED,
            Need::Daemon(Daemon::Calico),
            Need::Daemon(Daemon::ProxyAndDns),
        ]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::MasterConfigs, Need::Bootstrap, Need::Variable(CREDENTIALS_VARIABLE)]
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(calico) = cx.find::<DaemonSet>(&Daemon::Calico.object())? else {
            return Ok(Vec::new());
        };
        let namespaces = DAEMONS.into_iter().filter_map(|daemon| narrow_namespace(cx, daemon));
        let findings = missing_proxy(cx)
            .into_iter()
            .chain(groups_without_cidr(cx))
            .chain(missing_pull_secrets(cx, calico))
            .chain(unused_credentials(cx))
            .chain(namespaces);
        Ok(findings.collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan =
            Plan::new("The namespace's selector keeps the network's pods off some nodes again.");
        let subjects = subjects(findings);
        let tasks = DAEMONS.into_iter().filter_map(|daemon| {
            let subject = daemon.namespace_object().to_string();
            let subject = subjects.get(subject.as_str())?;
            plan.unless_declined(subject, clear_selector(cx, daemon))
        });
        let tasks = tasks.collect();
        plan.repair("Let the network's pods onto every node", StageKind::OneAtATime, tasks);
        plan
    }
}

fn missing_proxy(cx: Cx) -> Option<Finding> {
    let is_absent = cx.find::<DaemonSet>(&Daemon::ProxyAndDns.object()).ok()?.is_none();
    // Before 3.10 there are no node groups, and the node service is its own proxy.
    if !is_absent || cx.seen::<NodeGroup>().next().is_none() {
        return None;
    }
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

fn groups_without_cidr(cx: Cx) -> impl Iterator<Item = Finding> {
    let synced = cx.seen::<Node>().flat_map(|node| &node.synced_to).map(String::as_str);
    let in_use: BTreeSet<_> =
        cx.node_hosts().filter_map(Host::bootstrap_group).chain(synced).collect();
    // Before any node has joined, every group may come into use.
    let is_new_cluster = in_use.is_empty() && cx.require(Node::NEED).is_ok();
    let lacking = cx.seen::<NodeGroup>().filter(move |group| {
        (is_new_cluster || in_use.contains(group.name.as_str()))
            && group.problem.is_none()
            && !group.has_cluster_cidr
    });
    lacking.map(|NodeGroup { name, .. }| {
        Finding::new(NodeGroup::object(name), "has no cluster-cidr, so kube-proxy cannot tell traffic from outside the cluster")
            .with([Evidence::new(NodeGroup::object(name), "no proxyArguments.cluster-cidr")])
            .advising("Editing it restarts every kubelet of the group within three minutes, so do that in a maintenance window.")
    })
}

fn pull_secret(name: &str) -> ObjectRef {
    PullSecret::named_in(Daemon::Calico.namespace(), name)
}

fn missing_pull_secrets<'a>(cx: Cx<'a>, calico: &'a DaemonSet) -> impl Iterator<Item = Finding> {
    cx.missing_pull_secrets(calico).into_iter().map(|name| {
        Finding::new(pull_secret(name), "does not exist, and calico-node pulls its images with it")
            .with([Evidence::new(Daemon::Calico.object(), format!("imagePullSecrets: {name}"))])
    })
}

fn unused_credentials(cx: Cx) -> Option<Finding> {
    let Workload { set, pods, .. } = cx.daemon(Daemon::Calico).ok()??;
    let cannot_pull = pods.values().any(|pod| pod.state == PodState::CannotPull);
    if !cannot_pull || !set.pull_secrets.is_empty() {
        return None;
    }
    let variable = cx.cluster_definition(CREDENTIALS_VARIABLE)?;
    let summary =
        "calico-node cannot pull its images, and does not use the inventory's credentials";
    Some(Finding::new(pull_secret("calico-pull-secret"), summary).with([variable.into()]))
}

/// The nodes that the namespace's selector keeps the workload's pods off.
fn excluded_nodes<'a>(cx: Cx<'a>, workload: &Workload) -> Vec<&'a Node> {
    let selector = cx.project_selector(workload);
    // A ready pod on such a node shows that an assumed selector is wrong.
    let is_disproved = |node: &Node| selector.is_assumed && workload.is_ready_on(node);
    let excluded =
        cx.seen::<Node>().filter(|node| !selects(&selector.labels, &node.labels)).collect_vec();
    if excluded.iter().any(|node| is_disproved(node)) { Vec::new() } else { excluded }
}

fn narrow_namespace(cx: Cx, daemon: Daemon) -> Option<Finding> {
    let workload = cx.daemon(daemon).ok()??;
    let excluded = excluded_nodes(cx, &workload);
    let (first, selector) = (excluded.first()?, cx.project_selector(&workload));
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

fn clear_selector(cx: Cx, daemon: Daemon) -> Result<Task> {
    // The proof waits for a pod on each excluded node, so all nodes must be known.
    cx.require(Node::NEED)?;
    let workload = cx.daemon(daemon)?.context("its DaemonSet no longer exists")?;
    let weakening = Impact::WeakensPolicy(format!(
        "Any pod of {} may then run on any node, masters included.",
        daemon.namespace()
    ));
    let annotation =
        Action::annotate(daemon.namespace_object(), NAMESPACE_SELECTOR, "").with([weakening]);
    let wanted = excluded_nodes(cx, &workload)
        .into_iter()
        .filter(|node| selects(&workload.set.node_selector, &node.labels));
    let proofs = wanted.filter_map(|node| pod_is_ready(cx, workload.set, node)).map_into();
    let steps = std::iter::once(annotation).chain(proofs);
    Ok(Task::new(&daemon.namespace_object().to_string(), steps).broken_before(true))
}
