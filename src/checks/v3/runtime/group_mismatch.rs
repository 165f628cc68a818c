use super::{CRIO_ONLY, regrouping::Regrouping};
use crate::{
    checks::v3::inventory::{GROUPS_VARIABLE, GroupDefinitions, USE_CRIO, flag, group_name},
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::InventoryHost,
    model::{Facts, Host, NODE_GROUP_VARIABLE, Need, NodeGroup, ObjectRef, Runtime},
    plan::Plan,
};

pub struct CrioNodeGroupMismatch;

impl Check for CrioNodeGroupMismatch {
    fn needs(&self) -> &'static [Need] {
        &[
            Need::Variable(USE_CRIO),
            Need::Variable(CRIO_ONLY),
            Need::Variable(GROUPS_VARIABLE),
            Need::Nodes,
            Need::NodeGroups,
        ]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Bootstrap]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        mismatches(facts, GroupDefinitions::of(facts).as_ref())
            .iter()
            .map(|mismatch| mismatch.finding(facts))
            .collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let (definitions, subjects) = (GroupDefinitions::of(facts), subjects(findings));
        let mut regrouping = Regrouping::new(facts, definitions.as_ref());
        for mismatch in mismatches(facts, definitions.as_ref())
            .iter()
            .filter(|mismatch| subjects.contains(mismatch.host.subject()))
        {
            regrouping.add(mismatch);
        }
        regrouping.into_plan()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// `openshift_use_crio_only` without `openshift_use_crio` installs neither.
    NoRuntime,
    /// The installer sets up one runtime, and the group's config uses the other.
    WrongGroup {
        wanted: Runtime,
    },
    /// The inventory is right, and the cluster lacks the group.
    NoConfigMap,
    WrongRuntimeRunning,
}

pub struct Mismatch<'a> {
    pub host: &'a Host,
    pub listed: Option<&'a InventoryHost>,
    pub group: String,
    pub group_runtime: Option<Runtime>,
    pub running: Option<Runtime>,
    pub fault: Fault,
}

/// The live ConfigMap counts before the definition: the installer edits one, and never renders it again.
pub fn runtime_of(
    facts: &Facts,
    definitions: Option<&GroupDefinitions>,
    group: &str,
) -> Option<Runtime> {
    match facts.cluster.node_group(group) {
        Some(live) => live.problem.is_none().then_some(live.runtime),
        None => Some(definitions?.get(group)?.runtime()),
    }
}

/// False before the install has created any group.
pub fn lacks_config_map(facts: &Facts, group: &str) -> bool {
    facts
        .cluster
        .node_groups
        .known()
        .is_some_and(|groups| !groups.is_empty() && !groups.contains_key(group))
}

fn mismatches<'a>(facts: &'a Facts, definitions: Option<&GroupDefinitions>) -> Vec<Mismatch<'a>> {
    let examine = |host: &'a Host| {
        let listed = facts.inventory.known().zip(facts.listing_of(host));
        let switch = |name| listed.and_then(|(inventory, listed)| flag(inventory, listed, name));
        let wanted =
            switch(USE_CRIO).map(|is_on| if is_on { Runtime::Crio } else { Runtime::Docker });
        let node = facts.cluster.node(host.subject());
        let live_group = || {
            host.bootstrap_group()
                .or_else(|| node?.synced_to.first().map(String::as_str))
                .map(str::to_owned)
        };
        let group = listed
            .and_then(|(inventory, listed)| group_name(inventory, listed))
            .or_else(live_group)
            .unwrap_or_default();
        let (group_runtime, running) =
            (runtime_of(facts, definitions, &group), node.and_then(|node| node.runtime));
        let fault = match (wanted, group_runtime) {
            (Some(Runtime::Docker), _) if switch(CRIO_ONLY) == Some(true) => Fault::NoRuntime,
            (Some(wanted), Some(actual)) if wanted != actual => Fault::WrongGroup { wanted },
            (_, Some(actual)) if running.is_some_and(|running| running != actual) => {
                Fault::WrongRuntimeRunning
            }
            (Some(Runtime::Crio), Some(_)) if lacks_config_map(facts, &group) => Fault::NoConfigMap,
            _ => return None,
        };
        Some(Mismatch {
            host,
            listed: listed.map(|(_, listed)| listed),
            group,
            group_runtime,
            running,
            fault,
        })
    };
    facts.node_hosts().filter_map(examine).collect()
}

impl Mismatch<'_> {
    fn finding(&self, facts: &Facts) -> Finding {
        let group = &self.group;
        let uses = self.group_runtime.map(|runtime| format!("uses {runtime}")).unwrap_or_default();
        let summary = match self.fault {
            Fault::NoRuntime => format!(
                "{CRIO_ONLY} is true and {USE_CRIO} is not, so it gets no container runtime at all"
            ),
            Fault::WrongGroup { wanted } => {
                format!("the installer sets it up for {wanted}, but its node group {group} {uses}")
            }
            Fault::NoConfigMap => format!("its node group {group} has no ConfigMap"),
            Fault::WrongRuntimeRunning => format!(
                "its node group {group} {uses}, but its kubelet runs with the other runtime"
            ),
        };
        let variables = [USE_CRIO, CRIO_ONLY, NODE_GROUP_VARIABLE]
            .into_iter()
            .filter_map(|name| self.listed?.variable(name));
        let live =
            facts.cluster.node_group(group).map(|_| Evidence::new(NodeGroup::object(group), &uses));
        let running = self.running.map(|runtime| {
            Evidence::new(ObjectRef::node(self.host.subject()), format!("runs {runtime}"))
        });
        Finding::new(self.host.subject(), summary)
            .with(variables.map(Evidence::from))
            .with(live)
            .with(running)
    }
}
