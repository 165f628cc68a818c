use anyhow::{Result, ensure};

use super::{edit_steps, set_host_variable};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::{InventoryEdit, InventoryFacts, InventoryHost, Variable},
    model::{Cx, Need, RELEASES_WITH_NODE_GROUPS, Role, Unknown},
    plan::{Action, FileRef, Plan, StageKind, Task},
};

const NAME_VARIABLES: [&str; 3] =
    ["openshift_hostname", "openshift_public_hostname", "openshift_kubelet_name_override"];
const ADDRESS_VARIABLES: [&str; 2] = ["ansible_host", "ansible_ssh_host"];
const UPGRADE_LABEL: &str = "openshift_upgrade_nodes_label";

pub struct UppercaseHostname;

impl Check for UppercaseHostname {
    fn needs(&self) -> &'static [Need] {
        &[
            Need::Variable(NAME_VARIABLES[0]),
            Need::Variable(NAME_VARIABLES[1]),
            Need::Variable(NAME_VARIABLES[2]),
        ]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(ADDRESS_VARIABLES[0]),
            Need::Variable(ADDRESS_VARIABLES[1]),
            Need::Variable(UPGRADE_LABEL),
        ]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let mut findings = static_pod_hosts(cx);
        findings.extend(miscased(cx).iter().map(|host| host.finding(cx)));
        Ok(findings)
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The inventory has its capitals again.");
        let (subjects, by_hand) = (subjects(findings), static_pod_hosts(cx));
        let is_ours = |host: &Miscased| {
            subjects.contains(host.subject.as_str())
                && !by_hand.iter().any(|finding| finding.subject == host.subject)
        };
        let tasks = miscased(cx)
            .into_iter()
            .filter(is_ours)
            .filter_map(|host| plan.unless_declined(&host.subject, host.lower_casing()))
            .collect();
        plan.repair("Lower-case the inventory", StageKind::OneAtATime, tasks);
        plan
    }
}

/// Masters whose own host name has capitals, which no edit of the inventory fixes.
fn static_pod_hosts(cx: Cx) -> Vec<Finding> {
    let has_static_pods =
        cx.releases_at_stake().is_some_and(|releases| releases.overlaps(RELEASES_WITH_NODE_GROUPS));
    let masters = cx.hosts().iter().filter(|host| has_static_pods && host.is(Role::Master));
    let finding = |master: &crate::model::Host| {
        let hostname = master.hostname.as_ref().filter(|name| has_capitals(name))?;
        let finding = Finding::new(
            master.subject(),
            "its own host name has capitals, which from 3.10 keeps the control plane's static pods from loading",
        );
        Some(
            finding
                .with([Evidence::new(master.subject(), format!("hostname: {hostname}"))])
                .advising("Lower-case it with hostnamectl, then scan again."),
        )
    };
    masters.filter_map(finding).collect()
}

struct Miscased<'a> {
    inventory: &'a InventoryFacts,
    host: &'a InventoryHost,
    subject: String,
    in_name: bool,
    variables: Vec<(&'static str, &'a Variable)>,
}

fn has_capitals(name: &str) -> bool {
    // The digits of an IPv6 address are not a name.
    name.contains(char::is_uppercase) && name.parse::<std::net::IpAddr>().is_err()
}

fn miscased(cx: Cx<'_>) -> Vec<Miscased<'_>> {
    let Ok(inventory) = cx.inventory() else {
        return Vec::new();
    };
    let in_cluster = inventory.hosts().filter_map(|host| {
        Some((host, cx.host(&host.name).filter(|known| known.name == host.name.to_lowercase())?))
    });
    let examined = in_cluster.map(|(host, known)| {
        let address = ADDRESS_VARIABLES.iter().find_map(|name| host.variable(name)?.as_str());
        let is_alias = !host.name.contains('.')
            && address.is_some_and(|address| !address.eq_ignore_ascii_case(&host.name));
        let variables =
            NAME_VARIABLES.into_iter().filter_map(|name| Some((name, host.variable(name)?)));
        Miscased {
            inventory,
            host,
            subject: known.subject().to_owned(),
            in_name: has_capitals(&host.name) && !is_alias,
            variables: variables
                .filter(|(_, variable)| variable.as_str().is_some_and(has_capitals))
                .collect(),
        }
    });
    examined.filter(|host| host.in_name || !host.variables.is_empty()).collect()
}

impl Miscased<'_> {
    fn finding(&self, cx: Cx) -> Finding {
        let mut summary = "has capitals in the inventory, and Kubernetes knows a node by its name in lower case only".to_owned();
        let label = cx.cluster_definition(UPGRADE_LABEL).filter(|_| self.host.is_in("nodes"));
        if label.is_some() {
            summary.push_str("; an older installer's upgrade by label would skip it, or upgrade all nodes if none matches");
        }
        let listing = self
            .host
            .listings()
            .first()
            .filter(|_| self.in_name)
            .map(|listing| Evidence::in_inventory(&listing.at, &listing.text));
        let variables = self.variables.iter().map(|(_, variable)| *variable).chain(label);
        Finding::new(&self.subject, summary).with(listing).with(variables.map(Evidence::from))
    }

    /// Variables first, while the host and its files still have the old name.
    fn lower_casing(&self) -> Result<Task> {
        let (old, new) = (&self.host.name, self.host.name.to_lowercase());
        let mut steps = Vec::new();
        for (name, variable) in &self.variables {
            let value = variable.as_str().unwrap_or_default();
            if variable.text.contains("{{") {
                let follows_the_name = self.in_name
                    && variable.text.contains("inventory_hostname")
                    && !has_capitals(&value.replace(old, ""));
                ensure!(
                    follows_the_name,
                    "{name} is a template; lower-case what it refers to, or add the `lower` filter"
                );
            } else {
                steps.extend(set_host_variable(
                    self.inventory,
                    self.host,
                    name,
                    value.to_lowercase(),
                )?);
            }
        }
        if self.in_name {
            steps.extend(edit_steps(
                self.inventory,
                InventoryEdit::RenameHost { from: old.clone(), to: new.clone() },
            )?);
            let files = self.inventory.vars_files(old).iter().map(|path| FileRef::own(path));
            steps.extend(files.map(|file| {
                let to = file.name().replacen(old, &new, 1);
                Action::rename(file, to)
            }));
        }
        Ok(Task::new(&self.subject, steps))
    }
}
