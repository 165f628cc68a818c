use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        Aspect, CgroupDrivers, Cx, DOCKER_UNIT, Fact, Host, Kind, NODE_CONFIG, Need, Node, Role,
        Unknown,
    },
    plan::{Action, Condition, Edit, Plan, StageKind, Task},
};

const DOCKER_CONFIG: &str = "/etc/docker/daemon.json";
const ARGUMENT: [&str; 2] = ["kubeletArguments", "cgroup-driver"];

pub struct CgroupDriverMismatch;

impl Check for CgroupDriverMismatch {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::CgroupDrivers)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Bootstrap, Node::NEED]
    }

    fn judges(&self, _cx: Cx, host: &Host) -> bool {
        host.is(Role::Node)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.node_hosts().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The node service fails to start again.");
        plan.require(cx, Node::NEED);
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| align_drivers(cx, host));
        plan.repair("Give Docker and the kubelet one cgroup driver", StageKind::Batches, tasks);
        plan
    }
}

fn finding(host: &Host) -> Option<Finding> {
    let CgroupDrivers { docker, kubelet, config, line, .. } =
        host.system.cgroup_drivers.known().filter(|it| it.docker != it.kubelet)?;
    let summary =
        format!("the kubelet cannot start: it wants the {kubelet} driver, and Docker has {docker}");
    let setting = match line {
        Some(line) => {
            Evidence::in_file(host, config, format!("cgroup-driver: {kubelet}")).at(*line)
        }
        None => Evidence::in_file(host, config, format!("no cgroup-driver, which means {kubelet}")),
    };
    let info = Evidence::new(host.subject(), format!("docker info: Cgroup Driver: {docker}"));
    Some(Finding::new(host.subject(), summary).with([setting, info]))
}

/// Changes the kubelet's driver if possible, since that stops no container.
fn align_drivers(cx: Cx, host: &Host) -> Result<Task> {
    let drivers = host.system.cgroup_drivers.known().context("its drivers were not read")?;
    let bootstraps = cx.fact(host, &host.node_config)?.is_none_or(|config| config.bootstraps);
    let is_synced = bootstraps
        || (cx.fact(host, &host.bootstrap)?.is_some() && host.bootstrap_group().is_some());
    let mut steps = if is_synced {
        switch_docker(host, drivers)?
    } else {
        vec![on_hosts::edit(host, NODE_CONFIG, Edit::set_yaml(&ARGUMENT, json!([drivers.docker])))]
    };
    steps.push(on_hosts::restart_node(host)?);
    // A node that has never joined must first have its certificate approved.
    if !bootstraps || !matches!(cx.node_of(host), Ok(None)) {
        steps.push(Condition::Heartbeats(vec![host.subject().to_owned()]).into());
    }
    Ok(Task::new(host.subject(), steps).broken_before(true))
}

/// For a node whose config the sync pod would overwrite.
fn switch_docker(host: &Host, drivers: &CgroupDrivers) -> Result<Vec<Action>> {
    let driver = drivers.kubelet.clone();
    if let Some(file) = &drivers.docker_flag_in {
        bail!(
            "Set --exec-opt native.cgroupdriver={driver} in {file}, \
            then restart Docker and the node service."
        );
    }
    // A host whose master config could not be read may be a master.
    let may_be_master = host.is(Role::Master) || matches!(host.master_config, Fact::Unknown(_));
    ensure!(
        !may_be_master,
        "Restarting Docker stops the control plane's pods, and this kubelet cannot start them. \
        Switch Docker to {driver} by hand, while the other masters are healthy."
    );
    let edit = on_hosts::edit(host, DOCKER_CONFIG, Edit::SetCgroupDriver { driver });
    Ok(vec![edit, on_hosts::restart(host, DOCKER_UNIT)])
}
