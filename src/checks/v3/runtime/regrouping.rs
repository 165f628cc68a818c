//! The plan that gives each host a node group for its runtime.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;

use super::group_mismatch::{Fault, Mismatch, lacks_config_map, runtime_of};
use crate::{
    checks::v3::inventory::{
        GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, USE_CRIO, crio_arguments,
        define_groups, set_host_variable,
    },
    formats::mask,
    model::{
        Facts, NODE_GROUP_KEY, NODE_GROUP_VARIABLE, NODE_UNITS, Need, NodeGroup, Release, Runtime,
        format_labels,
    },
    plan::{Action, ConfigMapCopy, Edit, Impact, Plan, StageKind, Step, Task},
};

const BY_RUNBOOK: &str = "that would change the runtime of a running node, which needs a drain; follow the runbook, or make the inventory say what runs";

pub struct Regrouping<'a> {
    facts: &'a Facts,
    definitions: Option<&'a GroupDefinitions<'a>>,
    plan: Plan,
    /// The groups that hosts move to, and that the installer might not know.
    to_define: IndexMap<String, GroupDefinition>,
    config_maps: IndexMap<String, Step>,
    moves: Vec<Task>,
}

impl<'a> Regrouping<'a> {
    pub fn new(facts: &'a Facts, definitions: Option<&'a GroupDefinitions<'a>>) -> Self {
        let plan =
            Plan::new("These hosts are set up for one runtime and configured for the other again.");
        Self {
            facts,
            definitions,
            plan,
            to_define: IndexMap::new(),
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
        let defining = define_groups(self.facts, self.definitions, self.to_define.values());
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
            self.facts.inventory.known().zip(mismatch.listed).context(BY_RUNBOOK)?;
        let wanted = match mismatch.fault {
            Fault::WrongRuntimeRunning => bail!(BY_RUNBOOK),
            Fault::WrongGroup { wanted } => wanted,
            Fault::NoRuntime | Fault::NoConfigMap => Runtime::Crio,
        };
        ensure!(mismatch.running.is_none_or(|running| running == wanted), BY_RUNBOOK);
        let has_api_failed = self.facts.gaps(Need::Nodes).iter().any(|gap| gap.failed);
        let has_kubelet =
            mismatch.host.unit_among(&NODE_UNITS).is_some_and(|(_, unit)| unit.running);
        ensure!(
            self.facts.cluster.nodes.known().is_some() || !(has_api_failed || has_kubelet),
            "it may be a running node, and only the API can tell its runtime; before an install, pass --offline"
        );
        let mut steps = Vec::new();
        let mut target = None;
        if mismatch.fault == Fault::NoRuntime {
            ensure!(
                mismatch.group_runtime == Some(Runtime::Crio),
                "its node group is not one for CRI-O, so say what is meant: set {USE_CRIO} too, or remove the other"
            );
            steps = set_host_variable(inventory, listed, USE_CRIO, true)?;
        } else if mismatch.fault != Fault::NoConfigMap {
            let group = self.matching_group(&mismatch.group, wanted)?;
            steps = set_host_variable(inventory, listed, NODE_GROUP_VARIABLE, group.name.as_str())?;
            target = Some(group);
        }

        let name = target.as_ref().map_or(&mismatch.group, |group| &group.name);
        let copy = (wanted == Runtime::Crio && lacks_config_map(self.facts, name))
            .then(|| self.config_map_copy(name, target.as_ref()))
            .transpose()?;
        let new_definition = target.clone().filter(|group| self.must_define(group));
        define_groups(self.facts, self.definitions, new_definition.iter())?;
        self.config_maps.extend(copy.map(|copy| (name.clone(), copy)));
        self.to_define.extend(new_definition.map(|group| (group.name.clone(), group)));
        // The next playbook run gives a node that exists its new group's config.
        let restart = (mismatch.running.is_some() && target.is_some())
            .then(|| Impact::restarts_kubelet(mismatch.host.subject()));
        Ok(steps.into_iter().map(|step| step.with(restart.clone())).collect())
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
                && runtime_of(self.facts, self.definitions, &group.name)
                    .is_none_or(|live| live == wanted)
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
                && self.facts.cluster.node_group(name).is_none()
        };
        let name = endings.into_iter().map(|ending| format!("{stem}{ending}")).find(is_free);
        let twin = current.twin(
            &name.with_context(|| {
                format!(
                    "no name is free for a {wanted} twin of {}; define one by hand",
                    current.name
                )
            })?,
            wanted,
        );
        ensure!(
            !mask::is_masked(&twin.to_json().to_string()),
            "{} holds a secret, so define its {wanted} twin by hand",
            current.name
        );
        Ok(twin)
    }

    /// The `-crio` defaults came with installer 3.10.50, so on 3.10 they are spelt out unless the cluster has them.
    fn must_define(&self, group: &GroupDefinition) -> bool {
        let Some(definitions) = self.definitions else {
            return false;
        };
        let is_late_default = definitions.variable.is_none() && group.runtime() == Runtime::Crio;
        let has_late_defaults = self
            .facts
            .releases_at_stake()
            .is_some_and(|releases| releases.first >= Release::new(3, 11))
            || self.facts.cluster.node_group(&group.name).is_some();
        definitions.get(&group.name).is_none() || (is_late_default && !has_late_defaults)
    }

    fn config_map_copy(&self, name: &str, new: Option<&GroupDefinition>) -> Result<Step> {
        let definition = new.or_else(|| self.definitions?.get(name));
        let twins = self
            .definitions
            .into_iter()
            .flat_map(|definitions| &definitions.groups)
            .filter(|group| definition.is_some_and(|own| group.is_twin_of(own)));
        let live_twin = twins
            .filter_map(|twin| Some((&twin.name, self.facts.cluster.node_group(&twin.name)?)))
            .find(|(_, live)| live.problem.is_none());
        let (twin, live) = live_twin.with_context(|| format!("{name} has no twin to copy; playbooks/openshift-master/openshift_node_group.yml creates it"))?;

        // The sync pods that wait for it will restart their kubelets with it.
        let waiting = self
            .facts
            .node_hosts()
            .filter(|host| host.bootstrap_group() == Some(name))
            .filter_map(|host| self.facts.cluster.node(host.subject()))
            .collect_vec();
        ensure!(waiting.iter().all(|node| node.runtime != Some(Runtime::Docker)), BY_RUNBOOK);
        let unseen = self.facts.cluster.all_nodes().find(|node| {
            node.synced_to.is_empty()
                && self.facts.host(&node.name).is_none_or(|host| host.bootstrap.known().is_none())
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
