use anyhow::{Context, Result, bail, ensure};

use super::pod_is_ready;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{
        CALICO_NETWORK_MANAGER_FILE, Cx, Daemon, DaemonSet, Host, Kind, LEGACY_CALICO_UNIT,
        NETWORK_MANAGER_UNIT, Need, Node, Unknown, Workload, selects,
    },
    plan::{Action, Edit, FileRef, Plan, StageKind, Task},
};

const LABEL: &str = "projectcalico.org/ds-ready";
const NETWORK_MANAGER_SETTINGS: &str =
    "[keyfile]\nunmanaged-devices=interface-name:cali*;interface-name:tunl0\n";

pub struct CalicoDsReadyMissing;

impl Check for CalicoDsReadyMissing {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, Need::Daemon(Daemon::Calico)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::CalicoSetup, Need::MasterConfigs]
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        cx.covers(Need::Daemon(Daemon::Calico), host)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(set) = cx.find::<DaemonSet>(&Daemon::Calico.object())? else {
            return Ok(Vec::new());
        };
        // From 3.11.23 the DaemonSet has no such selector.
        let Some(value) = set.node_selector.get(LABEL) else {
            return Ok(Vec::new());
        };
        let is_otherwise_selected = |node: &Node| {
            set.node_selector
                .iter()
                .all(|(key, value)| key == LABEL || node.labels.get(key) == Some(value))
        };
        let unlabelled = cx
            .seen::<Node>()
            .filter(|node| node.labels.get(LABEL) != Some(value) && is_otherwise_selected(node));
        Ok(unlabelled.map(|node| finding(cx, node, value)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan =
            Plan::new("Calico's pod leaves these nodes, and their pods lose the network.");
        plan.require(cx, Need::Daemon(Daemon::Calico));
        let Ok(Some(calico)) = cx.daemon(Daemon::Calico) else { return plan };
        let nodes = findings.iter().filter_map(|finding| cx.seen_node(&finding.subject));
        let tasks = nodes
            .filter_map(|node| plan.unless_declined(&node.name, label_task(cx, &calico, node)))
            .collect();
        plan.repair("Let calico-node onto each node", StageKind::Batches, tasks);
        plan
    }
}

/// `None` if the host was not read.
fn has_legacy_unit(host: &Host) -> Option<bool> {
    Some(
        host.calico.known()?.has_legacy_unit
            || host.units.known()?.contains_key(LEGACY_CALICO_UNIT),
    )
}

fn finding(cx: Cx, node: &Node, value: &str) -> Finding {
    let lacking = format!("lacks the label {LABEL}={value}");
    let finding = match cx.host(&node.name).and_then(has_legacy_unit) {
        Some(true) => Finding::new(
            &node.name,
            format!("{lacking} because it still has the legacy calico unit"),
        )
        .at_most(Severity::Warning),
        // A Ready node has a working network, so something else provides it.
        None if node.ready => Finding::new(
            &node.name,
            format!("{lacking}, yet is Ready, so it may run the legacy calico unit"),
        )
        .suspected(),
        _ => Finding::new(&node.name, format!("{lacking}, so no calico-node pod runs there")),
    };
    let own = node
        .labels
        .get(LABEL)
        .map_or_else(|| "no such label".to_owned(), |own| format!("{LABEL}={own}"));
    finding.with([
        Evidence::new(Daemon::Calico.object(), format!("nodeSelector: {LABEL}={value}")),
        Evidence::new(Node::named(&node.name), own),
    ])
}

fn label_task(cx: Cx, calico: &Workload, node: &Node) -> Result<Task> {
    let value = calico
        .set
        .node_selector
        .get(LABEL)
        .context("calico-node no longer selects by the label")?;
    let host = cx.host(&node.name).and_then(|host| Some((host, has_legacy_unit(host)?)));
    let Some((host, is_legacy)) = host else {
        let command = crate::formats::shell::join([
            "oc",
            "label",
            "--overwrite",
            "node",
            "NODE",
            &format!("{LABEL}={value}"),
        ]);
        bail!(
            "the host was not read, and with /lib/systemd/system/calico.service there, the label would start a second Calico agent. If there is no such file: {command}"
        );
    };
    ensure!(
        !is_legacy,
        "the label would start a second Calico agent there; migrate with playbooks/byo/calico/legacy_upgrade.yml"
    );

    let mut steps = Vec::new();
    if host.runs(NETWORK_MANAGER_UNIT)
        && host.calico.known().is_some_and(|setup| !setup.spares_interfaces)
    {
        ensure!(
            host.calico.known().is_some_and(|setup| !setup.has_settings_file),
            "{CALICO_NETWORK_MANAGER_FILE} has other settings; add interface-name:cali* and interface-name:tunl0 to its unmanaged-devices, reload NetworkManager, and apply again"
        );
        let edit = Edit::Write { text: NETWORK_MANAGER_SETTINGS.to_owned() };
        steps.push(Action::edit_file(FileRef::on(host, CALICO_NETWORK_MANAGER_FILE), edit));
    }
    // A run that was killed may have written the file, and nothing shows whether it was loaded.
    let has_file = !steps.is_empty() || host.calico.known().is_some_and(|it| it.has_settings_file);
    if host.runs(NETWORK_MANAGER_UNIT) && has_file {
        steps.push(Action::reload(&host.name, NETWORK_MANAGER_UNIT));
    }
    steps.push(Action::label(Node::named(&node.name), LABEL, value));
    if selects(&cx.project_selector(calico).labels, &node.labels) {
        steps.extend(pod_is_ready(cx, calico.set, node).map(Action::from));
    }
    Ok(Task::new(&node.name, steps).broken_before(true))
}
