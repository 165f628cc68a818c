use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use super::CRIO_ONLY;
use crate::{
    checks::v3::{
        control_plane::{ControlPlane, edit_master_config, restart_controllers},
        inventory::{GROUPS_VARIABLE, GroupDefinitions, USE_CRIO, edit_steps, flag, group_name},
    },
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::inventory::InventoryEdit,
    model::{
        Cx, DOCKER_UNIT, Daemon, DaemonSet, Host, Kind, Labels, MASTER_CONFIG, MasterConfig, Need,
        Node, Runtime, Unknown, build_setting, format_labels, parse_labels, selects,
    },
    plan::{Action, Edit, Plan, StageKind, Task},
};

const LABEL: &str = "docker-builds";
const SELECTOR_VARIABLE: &str = "openshift_builddefaults_nodeselectors";
const GC_VARIABLE: &str = "openshift_crio_enable_docker_gc";
const GC_SELECTOR_VARIABLE: &str = "openshift_crio_docker_gc_node_selector";

pub struct BuildsWithoutDocker;

impl Check for BuildsWithoutDocker {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, Need::MasterConfigs, Need::Daemon(Daemon::DockerGc)]
    }

    fn also_uses(&self) -> &'static [Need] {
        use Need::Variable;
        &[
            Variable(USE_CRIO),
            Variable(CRIO_ONLY),
            Variable(GROUPS_VARIABLE),
            Variable(SELECTOR_VARIABLE),
            Variable(GC_VARIABLE),
            Variable(GC_SELECTOR_VARIABLE),
        ]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |node: &Node| {
            let (master, config) =
                master_configs(cx).find(|(_, config)| takes_builds(config, node))?;
            let selector =
                Some(format_labels(&config.build_selector)).filter(|text| !text.is_empty());
            let evidence = [
                Evidence::new(Node::named(&node.name), "has CRI-O and no Docker"),
                Evidence::in_file(
                    master,
                    MASTER_CONFIG,
                    selector.map_or_else(
                        || "builds have no nodeSelector".to_owned(),
                        |text| format!("builds select {text}"),
                    ),
                ),
            ];
            Some(
                Finding::new(&node.name, "builds can land on it, and they need Docker")
                    .with(evidence),
            )
        };
        let without_docker =
            cx.seen::<Node>().filter(|node| has_docker(cx, &node.name) == Some(false));
        Ok(without_docker.filter_map(finding).chain(misplaced_docker_gc(cx)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Builds can land on nodes without Docker again.");
        // Label all of them, since a project may have a node selector of its own.
        let builders =
            cx.seen::<Node>().filter(|node| has_docker(cx, &node.name) == Some(true)).collect_vec();
        let can_build = builders.iter().any(|node| {
            node.ready && master_configs(cx).any(|(_, config)| takes_builds(config, node))
        });
        for node in findings.iter().filter_map(|finding| cx.seen_node(&finding.subject)) {
            let obstacle = if !can_build {
                Err(anyhow::anyhow!("no Ready node with Docker can take builds; add one first"))
            } else if node.labels.contains_key(LABEL) {
                Err(anyhow::anyhow!("it has the label {LABEL}; remove that"))
            } else {
                Ok(node.name.clone())
            };
            let covered = plan.unless_declined(&node.name, obstacle);
            plan.subjects.extend(covered);
        }
        if plan.subjects.is_empty() {
            return plan;
        }
        // A Docker node that was not read would get no label, and so no more builds.
        plan.require(cx, Node::NEED);
        let labels = builders.iter().map(|node| {
            Task::new(&node.name, [Action::label(Node::named(&node.name), LABEL, "true")])
        });
        plan.add("Label the nodes that have Docker", StageKind::Batches, labels);
        let control_plane = ControlPlane::of(cx, options, &mut plan);
        let changes = control_plane
            .masters()
            .filter_map(|master| plan.unless_hindered(set_build_selector(&control_plane, master)))
            .collect_vec();
        plan.add(
            "Send builds to those nodes, one master at a time",
            StageKind::OneAtATime,
            changes,
        );
        plan.add(
            "Keep the setting through the next playbook run",
            StageKind::OneAtATime,
            record_in_inventory(cx),
        );
        plan
    }
}

fn master_configs(cx: Cx<'_>) -> impl Iterator<Item = (&Host, &MasterConfig)> {
    cx.masters().filter_map(|master| Some((master, master.master_config.known()?)))
}

fn takes_builds(config: &MasterConfig, node: &Node) -> bool {
    let is_open = !node.unschedulable && node.blocking_taints().next().is_none();
    is_open
        && selects(&config.build_selector, &node.labels)
        && selects(&parse_labels(&config.default_node_selector), &node.labels)
}

/// From the Node and the host if they were read, or else from the inventory. `None` if unknown.
fn has_docker(cx: Cx, name: &str) -> Option<bool> {
    let (host, running) = (cx.host(name), cx.seen_node(name).and_then(|node| node.runtime));
    let by_inventory = || {
        let (listed, inventory) = (cx.listing_of(host?)?, cx.inventory().ok()?);
        Some(!(flag(inventory, listed, USE_CRIO)? && flag(inventory, listed, CRIO_ONLY)?))
    };
    match (running, host) {
        (Some(Runtime::Docker), _) => Some(true),
        (Some(Runtime::Crio), Some(host)) if host.units.known().is_some() => {
            Some(host.runs(DOCKER_UNIT))
        }
        // Only the host could show that a Docker which the inventory expects is missing.
        (Some(Runtime::Crio), Some(host)) if by_inventory() != Some(false) => {
            cx.fact(host, &host.units).ok();
            by_inventory()
        }
        _ => by_inventory(),
    }
}

/// `dockergc` mounts Docker's socket. This judges the live DaemonSet if one was read, or else the
/// one that the inventory would create.
fn misplaced_docker_gc(cx: Cx) -> Option<Finding> {
    let live = cx.find::<DaemonSet>(&Daemon::DockerGc.object()).ok().flatten();
    let (evidence, selected): (_, Vec<&str>) = match live {
        Some(set) => {
            let nodes = cx.seen::<Node>().filter(|node| {
                selects(&set.node_selector, &node.labels) && set.blocking_taint(node).is_none()
            });
            (
                Evidence::new(
                    Daemon::DockerGc.object(),
                    format!("nodeSelector: {}", format_labels(&set.node_selector)),
                ),
                nodes.map(|node| node.name.as_str()).collect(),
            )
        }
        None => {
            let switch = cx
                .cluster_definition(GC_VARIABLE)
                .filter(|switch| switch.as_bool() == Some(true))?;
            let selector: Labels = match cx.cluster_definition(GC_SELECTOR_VARIABLE) {
                Some(variable) => serde_json::from_value(variable.value.clone()?).ok()?,
                None => parse_labels("runtime=cri-o"),
            };
            let (inventory, definitions) = cx.inventory().ok().zip(GroupDefinitions::of(cx))?;
            let labels = |host: &Host| {
                Some(definitions.get(&group_name(inventory, cx.listing_of(host)?)?)?.labels())
            };
            (
                switch.into(),
                cx.node_hosts()
                    .filter(|host| labels(host).is_some_and(|labels| selects(&selector, &labels)))
                    .map(Host::subject)
                    .collect(),
            )
        }
    };
    let without_docker =
        selected.into_iter().filter(|name| has_docker(cx, name) == Some(false)).collect_vec();
    let summary = format!(
        "needs Docker, and selects {} of the nodes that have none, such as {}",
        without_docker.len(),
        without_docker.first()?
    );
    let advice = format!(
        "Set {GC_SELECTOR_VARIABLE}, and the DaemonSet's nodeSelector, to a label that only nodes with both runtimes have."
    );
    Some(Finding::new(Daemon::DockerGc.object(), summary).with([evidence]).advising(advice))
}

fn set_build_selector(control_plane: &ControlPlane, master: &Host) -> Result<Task> {
    let set = |key: &[&str], value: &str| {
        edit_master_config(master, Edit::set_yaml(key, json!(value))).into()
    };
    let mut edits = Vec::new();
    if master.master_config.known().is_some_and(|config| !config.has_build_defaults) {
        edits.push(set(&build_setting("BuildDefaults", "kind"), "BuildDefaultsConfig"));
        edits.push(set(&build_setting("BuildDefaults", "apiVersion"), "v1"));
    }
    edits.push(set(
        &[&build_setting("BuildDefaults", "nodeSelector")[..], &[LABEL]].concat(),
        "true",
    ));
    let mut task = control_plane.reconfigure(master, edits)?;
    task.steps.push(
        restart_controllers(master)
            .with_context(|| format!("{} has no controllers to restart", master.subject()))?
            .into(),
    );
    Ok(task)
}

/// `None` if the inventory cannot be edited.
fn record_in_inventory(cx: Cx) -> Option<Task> {
    // Optional: the fix works on the cluster without the inventory.
    let cx = cx.optional();
    let mut selector = match cx.cluster_definition(SELECTOR_VARIABLE) {
        Some(variable) => variable
            .value
            .clone()
            .filter(|value| value.is_object() && !variable.text.contains("{{"))?,
        None => json!({}),
    };
    selector[LABEL] = Value::from("true");
    let edit = InventoryEdit::SetGroupVariable {
        group: "OSEv3".to_owned(),
        name: SELECTOR_VARIABLE.to_owned(),
        value: selector,
    };
    Some(Task::new(SELECTOR_VARIABLE, edit_steps(cx.inventory().ok()?, edit).ok()?))
}
