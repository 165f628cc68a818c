//! The sync DaemonSet, which gives each node its group's config and then annotates the node.

mod cause;
#[cfg(test)]
mod tests;

use self::cause::{Cause, SyncDaemon, Unsynced};
use crate::{
    engine::{Check, Choice, Finding, PlanOptions, Registry, subjects},
    model::{
        BOOTSTRAP_VARIABLE, Cx, Daemon, Host, Kind, NAMESPACE_SELECTOR, Need, Node, NodeGroup, Pod,
        Unknown, selects,
    },
    plan::{Action, Condition, DeletePod, Edit, FileRef, Impact, Plan, StageKind, Step, Task},
};

pub const CHECKS: Registry = &[(NODE_CONFIG_UNSYNCED, &NodeConfigUnsynced)];

pub const NODE_CONFIG_UNSYNCED: &str = "node-config-unsynced";
const CHOICE: &str = "stale-sync";

pub struct NodeConfigUnsynced;

impl Check for NodeConfigUnsynced {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, NodeGroup::NEED, Need::Daemon(Daemon::Sync)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Bootstrap, Need::MasterConfigs]
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        cx.covers(Need::Daemon(Daemon::Sync), host)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(sync) = SyncDaemon::read(cx)? else { return Ok(Vec::new()) };
        Ok(sync.unsynced_nodes(cx).iter().map(|unsynced| unsynced.finding(cx, &sync)).collect())
    }

    fn choices(&self, cx: Cx, _findings: &[&Finding]) -> Vec<Choice> {
        let values = [
            ("wait", "wait for the next sync, up to three minutes"),
            ("restart", "restart the pod, and with it the kubelet"),
        ];
        let sync = SyncDaemon::read(cx).ok().flatten();
        let mut unsynced = sync.iter().flat_map(|sync| sync.unsynced_nodes(cx));
        vec![Choice {
            name: CHOICE,
            question: "What should happen if a running sync pod has not updated the annotation?",
            values: values.map(|(value, meaning)| (value.to_owned(), meaning.to_owned())).into(),
            matters: unsynced.any(|unsynced| unsynced.cause == Cause::Outdated),
        }]
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "These nodes stop following their group's config again. They keep the config that they have by then.",
        );
        // A restart is safe only if the node's ConfigMap was checked and every restart is counted.
        for need in self.needs() {
            plan.require(cx, *need);
        }
        let Ok(Some(sync)) = SyncDaemon::read(cx) else { return plan };
        let (subjects, all) = (subjects(findings), sync.unsynced_nodes(cx));
        let clear_selector = clear_selector(cx, &sync);
        let (excluded, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|unsynced| unsynced.cause == Cause::NamespaceSelector);
        let tasks = |nodes: &[&Unsynced]| {
            let chosen =
                nodes.iter().filter(|unsynced| subjects.contains(unsynced.node.name.as_str()));
            chosen
                .filter_map(|unsynced| {
                    Some(task(cx, &sync, unsynced, remedy(cx, unsynced, &clear_selector, options)?))
                })
                .collect()
        };
        plan.repair("Let the sync pods onto every node", StageKind::OneAtATime, tasks(&excluded));
        plan.repair("Get each node to sync", StageKind::Batches, tasks(&others));
        plan
    }
}

/// This one step starts a sync pod on every excluded node, and each of them restarts its kubelet.
fn clear_selector(cx: Cx, sync: &SyncDaemon) -> Step {
    // If no master was read, the real selector may exclude any node.
    let may_be_excluded =
        |node: &Node| sync.selector.is_assumed || !selects(&sync.selector.labels, &node.labels);
    let excluded =
        cx.seen::<Node>().filter(|node| may_be_excluded(node) && !sync.workload.is_ready_on(node));
    Action::annotate(Daemon::Sync.namespace_object(), NAMESPACE_SELECTOR, "")
        .with(excluded.map(|node| Impact::restarts_kubelet(&node.name)))
}

/// `None` for a cause that is fixed by hand. No steps for one that only needs a wait.
fn remedy(
    cx: Cx,
    unsynced: &Unsynced,
    clear_selector: &Step,
    options: &PlanOptions,
) -> Option<Vec<Step>> {
    let name = &unsynced.node.name;
    let restart = || {
        let pod = Pod::named_in(Daemon::Sync.namespace(), &unsynced.pod?.name);
        let delete = Action::DeletePod(DeletePod { pod, node: name.clone() });
        Some(vec![delete.with([Impact::restarts_kubelet(name)])])
    };
    match &unsynced.cause {
        Cause::NamespaceSelector => Some(vec![clear_selector.clone()]),
        Cause::BadName { correct: Some(group), .. } => {
            let host = cx.host(name)?;
            let edit =
                Edit::SetVariable { name: BOOTSTRAP_VARIABLE.to_owned(), value: group.clone() };
            Some(vec![
                Action::edit_file(FileRef::on(host, &host.bootstrap.known()?.path), edit)
                    .with([Impact::restarts_kubelet(name)]),
            ])
        }
        Cause::Stuck => restart(),
        Cause::Outdated if options.chosen(CHOICE) == Some("restart") => restart(),
        Cause::Outdated | Cause::SlowPull | Cause::StillSyncing => Some(Vec::new()),
        _ => None,
    }
}

/// The task waits for the annotation. Writing it would hide that the config was not applied.
fn task(cx: Cx, sync: &SyncDaemon, unsynced: &Unsynced, mut steps: Vec<Step>) -> Task {
    let name = &unsynced.node.name;
    let is_predictable = sync.is_predictable();
    let group = match &unsynced.cause {
        Cause::BadName { correct, .. } => correct.clone(),
        _ => unsynced.group.map(str::to_owned),
    };
    let name_override =
        cx.host(name).and_then(|host| host.bootstrap.known()?.name_override.clone());
    let restarts_kubelet = !steps.is_empty();
    steps.push(
        Condition::ConfigSynced { node: name.clone(), is_predictable, group, name_override }.into(),
    );
    if restarts_kubelet && unsynced.node.ready {
        steps.push(Condition::Heartbeats(vec![name.clone()]).into());
    }
    Task::new(name, steps).broken_before(true)
}
