use anyhow::{Context, Result};

use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Aspect, Cx, Host, Kind, LEASE_DIR, Need, Node, Unknown},
    plan::{Action, FileRef, Plan, StageKind, Task},
};

pub struct SdnIpamLeak;

impl Check for SdnIpamLeak {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Leases)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.node_hosts().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan =
            Plan::new("The addresses are taken again, unless a pod has one of them by now.");
        plan.require(cx, Node::NEED);
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| free_leases(cx, host));
        plan.repair("Rename the orphaned leases", StageKind::Batches, tasks);
        plan
    }
}

fn finding(host: &Host) -> Option<Finding> {
    let leases = host.system.leases.known().filter(|it| !it.orphans.is_empty())?;
    let counts = format!(
        "{} of {} leases name a container that is gone; {} pods have an interface",
        leases.orphans.len(),
        leases.held,
        leases.pod_interfaces
    );
    let summary = "pod addresses are held for containers that are gone, and will run out";
    Some(Finding::new(host.subject(), summary).with([Evidence::in_file(host, LEASE_DIR, counts)]))
}

fn free_leases(cx: Cx, host: &Host) -> Result<Task> {
    let leases = host.system.leases.known().context("its leases were not read")?;
    // Moving a lease that has passed to a new pod since the scan would give two pods one address.
    let moves = leases.orphans.iter().flat_map(|(address, container)| {
        let path = format!("{LEASE_DIR}/{address}");
        let to = format!("orphaned-{address}-{container}");
        [on_hosts::file_has(host, &path, container), Action::rename(FileRef::on(host, &path), to)]
    });
    let restart = [on_hosts::restart_node(host)?];
    let steps = moves.chain(restart).chain(on_hosts::stays_ready(cx, host));
    Ok(Task::new(host.subject(), steps).broken_before(true))
}
