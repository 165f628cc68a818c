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
        DOCKER_UNIT, Daemon, Facts, Host, Labels, MASTER_CONFIG, MasterConfig, Need, Node,
        ObjectRef, Runtime, build_setting, format_labels, parse_labels, selects,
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
        &[Need::Nodes, Need::MasterConfigs, Need::Daemon(Daemon::DockerGc)]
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

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let finding = |node: &Node| {
            let (master, config) =
                master_configs(facts).find(|(_, config)| takes_builds(config, node))?;
            let selector =
                Some(format_labels(&config.build_selector)).filter(|text| !text.is_empty());
            let evidence = [
                Evidence::new(ObjectRef::node(&node.name), "has CRI-O and no Docker"),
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
            facts.cluster.all_nodes().filter(|node| has_docker(facts, &node.name) == Some(false));
        without_docker.filter_map(finding).chain(misplaced_collector(facts)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Builds can land on nodes without Docker again.");
        // All of them, since a project may have a node selector of its own.
        let builders = facts
            .cluster
            .all_nodes()
            .filter(|node| has_docker(facts, &node.name) == Some(true))
            .collect_vec();
        let can_build = builders.iter().any(|node| {
            node.ready && master_configs(facts).any(|(_, config)| takes_builds(config, node))
        });
        for node in findings.iter().filter_map(|finding| facts.cluster.node(&finding.subject)) {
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
        let labels = builders.iter().map(|node| {
            Task::new(&node.name, [Action::label(ObjectRef::node(&node.name), LABEL, "true")])
        });
        plan.add("Label the nodes that have Docker", StageKind::Batches, labels);
        let control_plane = ControlPlane::of(facts, options, &mut plan);
        let steering = control_plane
            .masters()
            .filter_map(|master| plan.unless_hindered(steer_builds(&control_plane, master)))
            .collect_vec();
        plan.add(
            "Send builds to those nodes, one master at a time",
            StageKind::OneAtATime,
            steering,
        );
        plan.add(
            "Keep the setting through the next playbook run",
            StageKind::OneAtATime,
            record_in_inventory(facts),
        );
        plan
    }
}

fn master_configs(facts: &Facts) -> impl Iterator<Item = (&Host, &MasterConfig)> {
    facts.masters().filter_map(|master| Some((master, master.master_config.known()?)))
}

fn takes_builds(config: &MasterConfig, node: &Node) -> bool {
    let is_open = !node.unschedulable && node.barring_taints().next().is_none();
    is_open
        && selects(&config.build_selector, &node.labels)
        && selects(&parse_labels(&config.default_node_selector), &node.labels)
}

/// What runs counts before what the inventory says.
fn has_docker(facts: &Facts, name: &str) -> Option<bool> {
    let (host, running) =
        (facts.host(name), facts.cluster.node(name).and_then(|node| node.runtime));
    match (running, host.filter(|host| host.units.known().is_some())) {
        (Some(Runtime::Docker), _) => Some(true),
        (Some(Runtime::Crio), Some(host)) => Some(host.runs(DOCKER_UNIT)),
        _ => {
            let (inventory, listed) = facts.inventory.known().zip(facts.listing_of(host?))?;
            Some(!(flag(inventory, listed, USE_CRIO)? && flag(inventory, listed, CRIO_ONLY)?))
        }
    }
}

/// `dockergc` mounts Docker's socket: the live DaemonSet, or the one that the inventory would create.
fn misplaced_collector(facts: &Facts) -> Option<Finding> {
    let (evidence, selected): (_, Vec<&str>) = match facts.daemon(Daemon::DockerGc) {
        Some(set) => {
            let nodes = facts.cluster.all_nodes().filter(|node| {
                selects(&set.node_selector, &node.labels) && set.barring_taint(node).is_none()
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
            let switch = facts
                .cluster_definition(GC_VARIABLE)
                .filter(|switch| switch.as_bool() == Some(true))?;
            let selector: Labels = match facts.cluster_definition(GC_SELECTOR_VARIABLE) {
                Some(variable) => serde_json::from_value(variable.value.clone()?).ok()?,
                None => parse_labels("runtime=cri-o"),
            };
            let (inventory, definitions) =
                facts.inventory.known().zip(GroupDefinitions::of(facts))?;
            let labels = |host: &Host| {
                Some(definitions.get(&group_name(inventory, facts.listing_of(host)?)?)?.labels())
            };
            (
                switch.into(),
                facts
                    .node_hosts()
                    .filter(|host| labels(host).is_some_and(|labels| selects(&selector, &labels)))
                    .map(Host::subject)
                    .collect(),
            )
        }
    };
    let without_docker =
        selected.into_iter().filter(|name| has_docker(facts, name) == Some(false)).collect_vec();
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

fn steer_builds(control_plane: &ControlPlane, master: &Host) -> Result<Task> {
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

/// Left out where the inventory cannot be edited: the cluster is mended without it.
fn record_in_inventory(facts: &Facts) -> Option<Task> {
    let mut selector = match facts.cluster_definition(SELECTOR_VARIABLE) {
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
    Some(Task::new(SELECTOR_VARIABLE, edit_steps(facts.inventory.known()?, edit).ok()?))
}
