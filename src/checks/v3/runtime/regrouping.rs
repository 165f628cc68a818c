//! The plan that gives each host a node group for its runtime.

use std::collections::HashMap;

use anyhow::{Context, Error, Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;

use super::{
    CRIO_ONLY,
    group_mismatch::{Fault, Groups, Mismatch},
};
use crate::{
    checks::v3::inventory::{
        GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, USE_CRIO, crio_arguments,
        define_groups, set_host_variable,
    },
    formats::mask,
    model::{
        Cx, Host, Kind, NODE_GROUP_KEY, NODE_GROUP_VARIABLE, NODE_UNITS, Node, NodeGroup, Release,
        Runtime, format_labels,
    },
    plan::{Action, ConfigMapCopy, Edit, Impact, Plan, StageKind, Step, Task},
};

const BY_RUNBOOK: &str = "that would change the runtime of a running node, which needs a drain; follow the runbook, or make the inventory match the node";

pub struct Regrouping<'a> {
    cx: Cx<'a>,
    groups: &'a Groups<'a>,
    definitions: Option<&'a GroupDefinitions<'a>>,
    has_api_failed: bool,
    plan: Plan,
    /// The groups that hosts move to, and that the installer might not know.
    to_define: IndexMap<String, GroupDefinition>,
    /// The result of [`Self::config_map_copy`] for each group, since it takes a pass over all nodes.
    copies: HashMap<String, Result<Step, String>>,
    config_maps: IndexMap<String, Step>,
    moves: Vec<Task>,
}

impl<'a> Regrouping<'a> {
    pub fn new(cx: Cx<'a>, groups: &'a Groups<'a>) -> Self {
        let plan =
            Plan::new("These hosts are set up for one runtime and configured for the other again.");
        Self {
            cx,
            groups,
            definitions: groups.definitions.as_ref(),
            has_api_failed: cx.gaps(Node::NEED).iter().any(|gap| gap.failed),
            plan,
            to_define: IndexMap::new(),
            copies: HashMap::new(),
            config_maps: IndexMap::new(),
            moves: Vec::new(),
        }
    }

    pub fn add(&mut self, mismatch: &Mismatch) {
        let steps = self.steps_for(mismatch);
        let subject = mismatch.host.subject();
        self.moves.extend(
            self.plan.unless_declined(subject, steps).map(|steps| Task::new(subject, steps)),
        );
    }

    pub fn into_plan(mut self) -> Plan {
        let defining = define_groups(self.cx, self.definitions, self.to_define.values());
        let defining =
            self.plan.unless_hindered(defining).map(|steps| Task::new(GROUPS_VARIABLE, steps));
        self.plan.add("Define the node groups", StageKind::OneAtATime, defining);
        let copies = self
            .config_maps
            .into_iter()
            .map(|(name, step)| Task::new(&NodeGroup::object(&name).to_string(), [step]));
        self.plan.add("Create the missing ConfigMaps", StageKind::OneAtATime, copies);
        self.plan.repair(
            "Match each host's group to its runtime",
            StageKind::OneAtATime,
            self.moves,
        );
        self.plan
    }

    fn steps_for(&mut self, mismatch: &Mismatch) -> Result<Vec<Step>> {
        let (inventory, listed) =
            self.cx.inventory().ok().zip(mismatch.listed).context(BY_RUNBOOK)?;
        let wanted = match mismatch.fault {
            Fault::WrongRuntimeRunning => bail!(BY_RUNBOOK),
            Fault::WrongGroup { wanted } => wanted,
            Fault::NoRuntime | Fault::NoConfigMap => Runtime::Crio,
        };
        ensure!(mismatch.running.is_none_or(|running| running == wanted), BY_RUNBOOK);
        self.require_known_state(mismatch.host)?;
        let mut steps = Vec::new();
        let mut target = None;
        if mismatch.fault == Fault::NoRuntime {
            ensure!(
                mismatch.group_runtime == Some(Runtime::Crio),
                "its node group is not one for CRI-O, so choose one: set {USE_CRIO} too, or remove {CRIO_ONLY}"
            );
            steps = set_host_variable(inventory, listed, USE_CRIO, true)?;
        } else if mismatch.fault != Fault::NoConfigMap {
            let group = self.matching_group(&mismatch.group, wanted)?;
            steps = set_host_variable(inventory, listed, NODE_GROUP_VARIABLE, group.name.as_str())?;
            target = Some(group);
        }

        let name = target.as_ref().map_or(&mismatch.group, |group| &group.name);
        let copy = (wanted == Runtime::Crio && self.groups.lacks_config_map(name))
            .then(|| self.cached_copy(name, target.as_ref()))
            .transpose()?;
        let new_definition = target.clone().filter(|group| self.must_define(group));
        define_groups(self.cx, self.definitions, new_definition.iter())?;
        self.config_maps.extend(copy.map(|copy| (name.clone(), copy)));
        self.to_define.extend(new_definition.map(|group| (group.name.clone(), group)));
        // The next playbook run gives a node that exists its new group's config.
        let restart = (mismatch.running.is_some() && target.is_some())
            .then(|| Impact::restarts_kubelet(mismatch.host.subject()));
        Ok(steps.into_iter().map(|step| step.with(restart.clone())).collect())
    }

    /// Without the API, only a host that is not installed yet may be moved.
    fn require_known_state(&self, host: &Host) -> Result<()> {
        if self.cx.node_of(host).is_ok() {
            return Ok(self.cx.require(NodeGroup::NEED)?);
        }
        let may_run_kubelet = host.unit_among(&NODE_UNITS).is_some_and(|(_, unit)| unit.running)
            || host.gap(&host.units).is_some_and(|gap| gap.failed);
        ensure!(
            !self.has_api_failed && !may_run_kubelet,
            "it may be a running node, and only the API can tell its runtime; before an install, pass --offline"
        );
        Ok(())
    }

    /// A group that differs from the host's only in its runtime: one that is defined, or else a new one.
    fn matching_group(&self, current: &str, wanted: Runtime) -> Result<GroupDefinition> {
        let definitions = self.definitions.with_context(|| {
            format!("{GROUPS_VARIABLE} cannot be read, so choose a group for {wanted} by hand")
        })?;
        let current = definitions.get(current).with_context(|| {
            format!("{current} is not among the {GROUPS_VARIABLE}; define it first")
        })?;
        let fits = |group: &GroupDefinition| {
            group.runtime() == wanted
                && self.groups.runtime_of(&group.name).is_none_or(|live| live == wanted)
        };
        if let Some(group) = definitions
            .groups
            .iter()
            .chain(self.to_define.values())
            .find(|group| group.is_twin_of(current) && fits(group))
        {
            return Ok(group.clone());
        }
        let stem = current.name.trim_end_matches("-crio");
        let endings = if wanted == Runtime::Crio { ["-crio", "-cri-o"] } else { ["", "-docker"] };
        let is_free = |name: &String| {
            definitions.get(name).is_none()
                && !self.to_define.contains_key(name)
                && self.groups.live(name).is_none()
        };
        let name = endings.into_iter().map(|ending| format!("{stem}{ending}")).find(is_free);
        let twin = current.twin(
            &name.with_context(|| {
                format!(
                    "no name is free for a {wanted} copy of {}; define one by hand",
                    current.name
                )
            })?,
            wanted,
        );
        ensure!(
            !mask::is_masked(&twin.to_json().to_string()),
            "{} holds a secret, so define its {wanted} copy by hand",
            current.name
        );
        Ok(twin)
    }

    /// The `-crio` defaults came with installer 3.10.50, so on 3.10 they must be defined
    /// in the inventory, unless the cluster has them.
    fn must_define(&self, group: &GroupDefinition) -> bool {
        let Some(definitions) = self.definitions else {
            return false;
        };
        let is_late_default = definitions.variable.is_none() && group.runtime() == Runtime::Crio;
        let has_late_defaults = self
            .cx
            .releases_at_stake()
            .is_some_and(|releases| releases.first >= Release::new(3, 11))
            || self.groups.live(&group.name).is_some();
        definitions.get(&group.name).is_none() || (is_late_default && !has_late_defaults)
    }

    fn cached_copy(&mut self, name: &str, new: Option<&GroupDefinition>) -> Result<Step> {
        if !self.copies.contains_key(name) {
            let copy = self.config_map_copy(name, new).map_err(|error| format!("{error:#}"));
            self.copies.insert(name.to_owned(), copy);
        }
        self.copies[name].clone().map_err(Error::msg)
    }

    fn config_map_copy(&self, name: &str, new: Option<&GroupDefinition>) -> Result<Step> {
        let definition = new.or_else(|| self.definitions?.get(name));
        let twins = self
            .definitions
            .into_iter()
            .flat_map(|definitions| &definitions.groups)
            .filter(|group| definition.is_some_and(|own| group.is_twin_of(own)));
        let live_twin = twins
            .filter_map(|twin| Some((&twin.name, self.groups.live(&twin.name)?)))
            .find(|(_, live)| live.problem.is_none());
        let (twin, live) = live_twin.with_context(|| format!("there is no similar ConfigMap to copy {name} from; playbooks/openshift-master/openshift_node_group.yml creates it"))?;

        // Each sync pod that waits for this ConfigMap will restart its kubelet, so check every node.
        let mut nodes = self.cx.all::<Node>()?;
        let waiting = self
            .cx
            .node_hosts()
            .filter(|host| host.bootstrap_group() == Some(name))
            .filter_map(|host| self.cx.seen_node(host.subject()))
            .collect_vec();
        ensure!(waiting.iter().all(|node| node.runtime != Some(Runtime::Docker)), BY_RUNBOOK);
        let unseen = nodes.find(|node| {
            node.synced_to.is_empty()
                && self.cx.host(&node.name).is_none_or(|host| host.bootstrap.known().is_none())
        });
        if let Some(node) = unseen {
            bail!(
                "{} was not read and may be waiting for {name}, which would restart its kubelet with CRI-O; scan with SSH, or follow the runbook",
                node.name
            );
        }

        let mut labels = live.labels.clone();
        labels.extend(definition.into_iter().flat_map(GroupDefinition::labels));
        let arguments =
            crio_arguments().into_iter().chain([("node-labels", json!([format_labels(&labels)]))]);
        let edits = arguments
            .map(|(name, value)| Edit::set_yaml(&["kubeletArguments", name], value))
            .collect();
        let copy = ConfigMapCopy {
            from: NodeGroup::object(twin),
            to: NodeGroup::object(name),
            key: NODE_GROUP_KEY.to_owned(),
            edits,
        };
        Ok(Action::CopyConfigMap(copy)
            .with(waiting.iter().map(|node| Impact::restarts_kubelet(&node.name))))
    }
}
