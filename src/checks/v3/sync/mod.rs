//! The sync DaemonSet, which gives each node its group's config and then annotates the node.

mod cause;
#[cfg(test)]
mod tests;

use self::cause::{Cause, Unsynced, unsynced_nodes};
use crate::{
    engine::{Check, Choice, Finding, PlanOptions, Registry, subjects},
    model::{
        BOOTSTRAP_VARIABLE, ConfigHash, Daemon, Facts, Host, NAMESPACE_SELECTOR, Need, Node,
        ObjectRef, Pod, selects,
    },
    plan::{Action, Condition, DeletePod, Edit, FileRef, Impact, Plan, StageKind, Step, Task},
};

pub const CHECKS: Registry = &[(NODE_CONFIG_UNSYNCED, &NodeConfigUnsynced)];

pub const NODE_CONFIG_UNSYNCED: &str = "node-config-unsynced";
const CHOICE: &str = "stale-sync";

pub struct NodeConfigUnsynced;

impl Check for NodeConfigUnsynced {
    fn needs(&self) -> &'static [Need] {
        &[Need::Nodes, Need::NodeGroups, Need::Daemon(Daemon::Sync)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Bootstrap, Need::MasterConfigs]
    }

    fn judges(&self, facts: &Facts, host: &Host) -> bool {
        facts.covers(Need::Daemon(Daemon::Sync), host)
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        unsynced_nodes(facts).iter().map(|unsynced| unsynced.finding(facts)).collect()
    }

    fn choices(&self, facts: &Facts, _findings: &[&Finding]) -> Vec<Choice> {
        let values = [
            ("wait", "give it its three minutes"),
            ("restart", "restart the pod, and with it the kubelet"),
        ];
        vec![Choice {
            name: CHOICE,
            question: "What shall happen where a running sync pod has not renewed the annotation?",
            values: values.map(|(value, meaning)| (value.to_owned(), meaning.to_owned())).into(),
            matters: unsynced_nodes(facts).iter().any(|unsynced| unsynced.cause == Cause::Outdated),
        }]
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "These nodes stop following their group's config again. They keep the config that they have by then.",
        );
        let (subjects, all) = (subjects(findings), unsynced_nodes(facts));
        let (excluded, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|unsynced| unsynced.cause == Cause::NamespaceSelector);
        let tasks = |nodes: &[&Unsynced]| {
            let chosen =
                nodes.iter().filter(|unsynced| subjects.contains(unsynced.node.name.as_str()));
            chosen
                .filter_map(|unsynced| {
                    Some(task(facts, unsynced, remedy(facts, unsynced, options)?))
                })
                .collect()
        };
        plan.repair("Let the sync pods onto every node", StageKind::OneAtATime, tasks(&excluded));
        plan.repair("Get each node to sync", StageKind::Batches, tasks(&others));
        plan
    }
}

/// `None` for a cause that is fixed by hand, and no steps for one that time fixes.
fn remedy(facts: &Facts, unsynced: &Unsynced, options: &PlanOptions) -> Option<Vec<Step>> {
    let name = &unsynced.node.name;
    let restart = || {
        let pod = ObjectRef::new("v1", "pod", Some(Daemon::Sync.namespace()), &unsynced.pod?.name);
        let delete = Action::DeletePod(DeletePod { pod, node: name.clone() });
        Some(vec![delete.with([Impact::restarts_kubelet(name)])])
    };
    match &unsynced.cause {
        Cause::NamespaceSelector => {
            // One annotation starts a sync pod on every excluded node, and a sync pod restarts its kubelet.
            let set = facts.daemon(Daemon::Sync)?;
            let selector = facts.project_selector(set).labels;
            let has_synced = |node: &Node| set.pods.get(&node.name).is_some_and(Pod::is_ready);
            let excluded = facts
                .cluster
                .all_nodes()
                .filter(|node| !selects(&selector, &node.labels) && !has_synced(node));
            let restarts = excluded.map(|node| Impact::restarts_kubelet(&node.name));
            Some(vec![
                Action::annotate(Daemon::Sync.namespace_object(), NAMESPACE_SELECTOR, "")
                    .with(restarts),
            ])
        }
        Cause::BadName { correct: Some(group), .. } => {
            let host = facts.host(name)?;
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

/// The annotation is only ever waited for: to write it would hide that the config was not applied.
fn task(facts: &Facts, unsynced: &Unsynced, mut steps: Vec<Step>) -> Task {
    let name = &unsynced.node.name;
    let is_predictable =
        facts.daemon(Daemon::Sync).is_some_and(|set| set.config_hash == ConfigHash::OfNodeConfig);
    let group = match &unsynced.cause {
        Cause::BadName { correct, .. } => correct.clone(),
        _ => unsynced.group.map(str::to_owned),
    };
    let name_override =
        facts.host(name).and_then(|host| host.bootstrap.known()?.name_override.clone());
    let restarts_kubelet = !steps.is_empty();
    steps.push(
        Condition::ConfigSynced { node: name.clone(), is_predictable, group, name_override }.into(),
    );
    if restarts_kubelet && unsynced.node.ready {
        steps.push(Condition::Heartbeats(vec![name.clone()]).into());
    }
    Task::new(name, steps).broken_before(true)
}
