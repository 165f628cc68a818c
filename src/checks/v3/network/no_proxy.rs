use anyhow::Result;
use itertools::Itertools;

use crate::{
    checks::v3::{
        control_plane::{ControlPlane, restart_controllers},
        on_hosts,
    },
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{Aspect, DOCKER_UNIT, Facts, Host, Need, Proxy},
    plan::{Action, Edit, Plan, StageKind, Step, Task},
};

pub struct ProxyNoProxyIncomplete;

impl Check for ProxyNoProxyIncomplete {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Proxies)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::EtcdReach, Need::MasterConfigs]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        facts.hosts().iter().filter_map(finding).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The cluster's own traffic goes to the proxy again.");
        let is_master = |finding: &&Finding| {
            facts.host(&finding.subject).is_some_and(|it| it.master_config.known().is_some())
        };
        let (masters, nodes): (Vec<_>, Vec<_>) = findings.iter().copied().partition(is_master);
        if !masters.is_empty() {
            let control_plane = ControlPlane::of(facts, options, &mut plan);
            let task_for = |master: &Host| on_master(&control_plane, master);
            let tasks = on_hosts::tasks(&mut plan, facts, &masters, task_for);
            plan.repair("Complete NO_PROXY on each master in turn", StageKind::OneAtATime, tasks);
        }
        if !nodes.is_empty() {
            plan.require(facts, Need::Nodes);
            let tasks = on_hosts::tasks(&mut plan, facts, &nodes, |node| {
                let steps = changes(node).chain(on_hosts::stays_ready(facts, node));
                Ok(Task::new(node.subject(), steps))
            });
            let title =
                "Complete Docker's NO_PROXY, which restarts the node's containers undrained";
            plan.repair(title, StageKind::Batches, tasks);
        }
        plan
    }
}

fn lacking(proxy: &Proxy) -> impl Iterator<Item = &String> {
    proxy.lacks_etcd.iter().chain(&proxy.lacks_others)
}

fn incomplete(host: &Host) -> impl Iterator<Item = &Proxy> {
    host.system.proxies.known().into_iter().flatten().filter(|it| lacking(it).next().is_some())
}

fn finding(host: &Host) -> Option<Finding> {
    incomplete(host).next()?;
    let (summary, severity) = if incomplete(host).any(|proxy| !proxy.lacks_etcd.is_empty()) {
        (
            "NO_PROXY lacks etcd, so the control plane tries to reach it by the proxy",
            Severity::Critical,
        )
    } else {
        (
            "NO_PROXY lacks names of the cluster's own, so requests for them go to the proxy",
            Severity::Warning,
        )
    };
    let evidence = incomplete(host).flat_map(|proxy| {
        let lack = format!("{} lacks {}", proxy.exceptions, lacking(proxy).join(", "));
        [
            Evidence::in_file(host, &proxy.path, &proxy.setting.value).at(proxy.setting.line),
            Evidence { line: proxy.exceptions_line, ..Evidence::in_file(host, &proxy.path, lack) },
        ]
    });
    Some(Finding::new(host.subject(), summary).with(evidence).at_most(severity))
}

/// The edits, and Docker's restart if its file is among them.
fn changes(host: &Host) -> impl Iterator<Item = Action> {
    let edits = incomplete(host).map(|proxy| {
        let (name, items) = (proxy.exceptions.clone(), lacking(proxy).cloned().collect());
        on_hosts::edit(host, &proxy.path, Edit::AddToVariable { name, items })
    });
    let docker = incomplete(host).find(|proxy| proxy.is_for_docker);
    edits.chain(docker.map(|_| on_hosts::restart(host, DOCKER_UNIT)))
}

/// Docker may run the control plane, so its restart too is guarded as one of the API.
fn on_master(control_plane: &ControlPlane, master: &Host) -> Result<Task> {
    let mut task = control_plane.reconfigure(master, changes(master).map_into())?;
    task.steps.extend(restart_controllers(master).map(Step::from));
    Ok(task)
}
