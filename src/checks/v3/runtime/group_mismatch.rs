use super::{CRIO_ONLY, regrouping::Regrouping};
use crate::{
    checks::v3::inventory::{GROUPS_VARIABLE, GroupDefinitions, USE_CRIO, flag, group_name},
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::InventoryHost,
    model::{Cx, Host, Kind, NODE_GROUP_VARIABLE, Need, Node, NodeGroup, Runtime, Unknown},
    plan::Plan,
};

pub struct CrioNodeGroupMismatch;

impl Check for CrioNodeGroupMismatch {
    fn needs(&self) -> &'static [Need] {
        &[
            Need::Variable(USE_CRIO),
            Need::Variable(CRIO_ONLY),
            Need::Variable(GROUPS_VARIABLE),
            Node::NEED,
            NodeGroup::NEED,
        ]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Bootstrap]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(mismatches(cx, &Groups::of(cx)).iter().map(|mismatch| mismatch.finding(cx)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let (groups, subjects) = (Groups::of(cx), subjects(findings));
        let mut regrouping = Regrouping::new(cx, &groups);
        for mismatch in mismatches(cx, &groups)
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

/// The node groups, as the cluster has them and as the inventory defines them.
pub struct Groups<'a> {
    cx: Cx<'a>,
    pub definitions: Option<GroupDefinitions<'a>>,
    has_config_maps: bool,
}

impl<'a> Groups<'a> {
    fn of(cx: Cx<'a>) -> Self {
        let has_config_maps = cx.seen::<NodeGroup>().next().is_some();
        Self { cx, definitions: GroupDefinitions::of(cx), has_config_maps }
    }

    /// The group's ConfigMap, if it was read.
    pub fn live(&self, name: &str) -> Option<&'a NodeGroup> {
        self.cx.node_group(name).ok().flatten()
    }

    /// A ConfigMap overrides the definition, since the installer never renders one a second time.
    pub fn runtime_of(&self, name: &str) -> Option<Runtime> {
        match self.live(name) {
            Some(live) => live.problem.is_none().then_some(live.runtime),
            None => Some(self.definitions.as_ref()?.get(name)?.runtime()),
        }
    }

    /// False before the install has created any group.
    pub fn lacks_config_map(&self, name: &str) -> bool {
        self.has_config_maps && matches!(self.cx.node_group(name), Ok(None))
    }
}

fn mismatches<'a>(cx: Cx<'a>, groups: &Groups) -> Vec<Mismatch<'a>> {
    let examine = |host: &'a Host| {
        let listed = cx.inventory().ok().zip(cx.listing_of(host));
        let switch = |name| listed.and_then(|(inventory, listed)| flag(inventory, listed, name));
        let wanted =
            switch(USE_CRIO).map(|is_on| if is_on { Runtime::Crio } else { Runtime::Docker });
        let node = cx.seen_node(host.subject());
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
            (groups.runtime_of(&group), node.and_then(|node| node.runtime));
        let fault = match (wanted, group_runtime) {
            (Some(Runtime::Docker), _) if switch(CRIO_ONLY) == Some(true) => Fault::NoRuntime,
            (Some(wanted), Some(actual)) if wanted != actual => Fault::WrongGroup { wanted },
            (_, Some(actual)) if running.is_some_and(|running| running != actual) => {
                Fault::WrongRuntimeRunning
            }
            (Some(Runtime::Crio), Some(_)) if groups.lacks_config_map(&group) => Fault::NoConfigMap,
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
    cx.node_hosts().filter_map(examine).collect()
}

impl Mismatch<'_> {
    fn finding(&self, cx: Cx) -> Finding {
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
        let live = cx
            .node_group(group)
            .ok()
            .flatten()
            .map(|_| Evidence::new(NodeGroup::object(group), &uses));
        let running = self.running.map(|runtime| {
            Evidence::new(Node::named(self.host.subject()), format!("runs {runtime}"))
        });
        Finding::new(self.host.subject(), summary)
            .with(variables.map(Evidence::from))
            .with(live)
            .with(running)
    }
}
