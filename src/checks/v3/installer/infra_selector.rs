use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;

use super::{
    refusal::merged,
    schedulable::{self, SCHEDULABLE},
};
use crate::{
    checks::v3::inventory::{GROUPS_VARIABLE, OLD_LABELS, labels_in, redefine},
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        Cx, Host, Kind, Labels, MASTER_CONFIG, Need, Node, RELEASES_WITH_NODE_GROUPS, Unknown,
        format_labels, parse_labels, selects,
    },
    plan::{Plan, StageKind, Task},
};

const INFRA: &str = "openshift_hosted_infra_selector";
const PROJECTS: &str = "osm_default_node_selector";
const OLD_INFRA_LABEL: &str = "region=infra";
const INFRA_LABEL: &str = "node-role.kubernetes.io/infra=true";

struct Workload {
    name: &'static str,
    /// The first that is set counts. `INFRA` has a default.
    selectors: &'static [&'static str],
    /// It is left out if this is off.
    switch: Option<&'static str>,
}

const WORKLOADS: [Workload; 4] = [
    Workload {
        name: "the router",
        selectors: &["openshift_hosted_router_selector", "openshift_router_selector", INFRA],
        switch: Some("openshift_hosted_manage_router"),
    },
    Workload {
        name: "the registry",
        selectors: &["openshift_hosted_registry_selector", "openshift_registry_selector", INFRA],
        switch: Some("openshift_hosted_manage_registry"),
    },
    Workload {
        name: "the web console",
        selectors: &["openshift_web_console_nodeselector"],
        switch: Some("openshift_web_console_install"),
    },
    Workload { name: "the pods of projects", selectors: &[PROJECTS], switch: None },
];

pub struct InfraSelectorUnmatched;

impl Check for InfraSelectorUnmatched {
    fn needs(&self) -> &'static [Need] {
        static NEEDS: LazyLock<Vec<Need>> = LazyLock::new(|| {
            let own = WORKLOADS.iter().flat_map(|it| it.selectors.iter().copied().chain(it.switch));
            own.chain([GROUPS_VARIABLE, OLD_LABELS, SCHEDULABLE]).map(Need::Variable).collect()
        });
        &NEEDS
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Node::NEED, Need::MasterConfigs]
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(nodes) = schedulable::labels(cx) else {
            return Ok(Vec::new());
        };
        let selectors = selectors(cx).into_iter().filter(|it| !it.is_met_by(&nodes));
        let by_variable =
            selectors.into_group_map_by(|it| (it.variable, format_labels(&it.labels)));
        let finding = |((variable, labels), selectors): (_, Vec<Selector>)| {
            let workloads = selectors.iter().map(|it| it.workload).unique().join(" and ");
            let summary =
                format!("selects {labels} for {workloads}, and no schedulable node has that");
            let finding =
                Finding::new(variable, summary).with(selectors.into_iter().flat_map(|it| it.line));
            // Node objects may have labels that the inventory does not show.
            if cx.all::<Node>().is_ok() { finding } else { finding.suspected() }
        };
        Ok(merged(by_variable.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(finding)))
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The selectors match no node again.");
        let task =
            |it: &&Finding| plan.unless_declined(&it.subject, replace_old_label(cx, &it.subject)?);
        let tasks = findings.iter().filter_map(task).collect();
        plan.repair("Select the infra nodes by their role", StageKind::OneAtATime, tasks);
        plan
    }
}

/// `None` unless it is the selector of 3.9, and the nodes have the label that replaced it.
fn replace_old_label(cx: Cx, name: &str) -> Option<Result<Task>> {
    let definition = cx.cluster_definition(name).filter(|_| name != PROJECTS)?;
    let is_due = definition.as_str()? == OLD_INFRA_LABEL
        && cx.releases_at_stake()?.first >= RELEASES_WITH_NODE_GROUPS.first
        // The inventory's node groups are enough to show the label while the API is down.
 && schedulable::labels(cx.optional())?.iter().any(|it| selects(&parse_labels(INFRA_LABEL), it));
    let steps = redefine(cx.inventory().ok().filter(|_| is_due)?, name, definition, INFRA_LABEL);
    Some(steps.map(|steps| Task::new(name, steps)))
}

struct Selector {
    workload: &'static str,
    variable: &'static str,
    labels: Labels,
    line: Option<Evidence>,
}

impl Selector {
    fn is_met_by(&self, nodes: &[Labels]) -> bool {
        nodes.iter().any(|labels| selects(&self.labels, labels))
    }
}

fn selectors(cx: Cx) -> Vec<Selector> {
    let in_effect = cx.masters().filter_map(|master| {
        let selector = &master.master_config.known()?.default_node_selector;
        let text = format!("defaultNodeSelector: {selector}");
        let line = Some(Evidence::in_file(master, MASTER_CONFIG, text));
        let [.., Workload { name: workload, .. }] = WORKLOADS;
        Some(Selector { workload, variable: PROJECTS, labels: equalities(selector)?, line })
    });
    WORKLOADS.iter().filter_map(|it| it.selector(cx)).chain(in_effect).collect()
}

impl Workload {
    fn selector(&self, cx: Cx) -> Option<Selector> {
        let switch = self.switch.and_then(|name| cx.cluster_definition(name));
        switch.map_or(Some(true), |switch| switch.as_bool()).filter(|is_on| *is_on)?;
        let set = self.selectors.iter().find_map(|it| Some((*it, cx.cluster_definition(it)?)));
        let (variable, labels, line) = match set {
            Some((name, definition)) => {
                let labels = labels_in(definition).or_else(|| equalities(definition.as_str()?))?;
                (name, labels, Some(definition.into()))
            }
            None if self.selectors.contains(&INFRA) => {
                let inventory = cx.inventory().ok().filter(|it| it.has_value_of(INFRA))?;
                let master = inventory.members("masters").next()?;
                inventory.vaulted_file(&master.name).is_none().then_some(())?;
                let has_roles = cx.releases_at_stake()?.last >= RELEASES_WITH_NODE_GROUPS.first;
                let default = if has_roles { INFRA_LABEL } else { OLD_INFRA_LABEL };
                let node = inventory.members("nodes").next().unwrap_or(master);
                (INFRA, parse_labels(default), Evidence::listing(node, "nodes"))
            }
            None => return None,
        };
        Some(Selector { workload: self.name, variable, labels, line })
    }
}

/// `None` for a selector with any other operator.
fn equalities(selector: &str) -> Option<Labels> {
    let is_equality = |term: &str| term.matches('=').count() == 1 && !term.contains('!');
    selector.split(',').all(is_equality).then(|| parse_labels(selector))
}
