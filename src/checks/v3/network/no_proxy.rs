use anyhow::Result;
use itertools::Itertools;

use crate::{
    checks::v3::{
        control_plane::{ControlPlane, restart_controllers},
        on_hosts,
    },
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{Aspect, Cx, DOCKER_UNIT, Fact, Host, Kind, Need, Node, Proxy, Unknown},
    plan::{Action, Edit, Plan, StageKind, Step, Task},
};

pub struct ProxyNoProxyIncomplete;

impl Check for ProxyNoProxyIncomplete {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Proxies)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::EtcdReach, Need::MasterConfigs, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.hosts().iter().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The cluster's own traffic goes to the proxy again.");
        // A host whose master config could not be read may be a master.
        let is_master = |finding: &&Finding| {
            cx.host(&finding.subject)
                .is_some_and(|it| matches!(it.master_config, Fact::Known(_) | Fact::Unknown(_)))
        };
        let (masters, nodes): (Vec<_>, Vec<_>) = findings.iter().copied().partition(is_master);
        if !masters.is_empty() {
            let control_plane = ControlPlane::of(cx, options, &mut plan);
            let task_for = |master: &Host| on_master(cx, &control_plane, master);
            let tasks = on_hosts::tasks(&mut plan, cx, &masters, task_for);
            plan.repair("Complete NO_PROXY on each master in turn", StageKind::OneAtATime, tasks);
        }
        if !nodes.is_empty() {
            plan.require(cx, Node::NEED);
            let tasks = on_hosts::tasks(&mut plan, cx, &nodes, |node| {
                let steps = changes(node).chain(on_hosts::stays_ready(cx, node));
                Ok(Task::new(node.subject(), steps))
            });
            let title =
                "Complete Docker's NO_PROXY, which restarts the node's containers without a drain";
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
            "NO_PROXY lacks etcd, so the control plane tries to reach it through the proxy",
            Severity::Critical,
        )
    } else {
        (
            "NO_PROXY lacks some of the cluster's own names, so requests for them go to the proxy",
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

/// Docker may run the control plane, so its restart has the same guards as a restart of the API.
fn on_master(cx: Cx, control_plane: &ControlPlane, master: &Host) -> Result<Task> {
    cx.fact(master, &master.master_config)?;
    let mut task = control_plane.reconfigure(master, changes(master).map_into())?;
    task.steps.extend(restart_controllers(master).map(Step::from));
    Ok(task)
}
