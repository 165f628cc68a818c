//! Services that do not run, are not healthy, or run on something other than their files.

mod control_plane;
mod etcd;
mod files_not_loaded;
mod node_services;
#[cfg(test)]
mod tests;

use crate::{
    engine::{Evidence, Finding, Registry},
    model::{Host, HostService, RunState},
};

pub const CHECKS: Registry = &[
    ("container-runtime-down", &node_services::RUNTIME),
    ("control-plane-down", &control_plane::ControlPlaneDown),
    ("etcd-unhealthy", &etcd::EtcdUnhealthy),
    ("kubelet-down", &node_services::KUBELET),
    ("service-files-not-loaded", &files_not_loaded::FilesNotLoaded),
];

/// Such as "origin-node is stopped".
fn failure(service: &HostService) -> Option<String> {
    let what = match (service.state, &service.health_failure) {
        (RunState::Running, None) => return None,
        (RunState::Running, Some(_)) => "runs, and is not healthy",
        (RunState::Starting, _) => "keeps restarting, or has not finished starting",
        (RunState::Stopped, _) if service.unit.is_none() => "has no running process",
        (RunState::Stopped, _) => "is stopped",
        (RunState::Missing, _) => "is masked or not installed",
    };
    Some(format!("{service} {what}"))
}

/// One finding for all of a host's services that fail, with the log of the first.
fn finding_about(host: &Host, services: &[&HostService]) -> Option<Finding> {
    let failing: Vec<_> = services.iter().filter(|service| !service.works()).collect();
    let first = failing.first()?;
    let summary: Vec<_> = failing.iter().filter_map(|service| failure(service)).collect();
    let evidence = failing.iter().filter_map(|service| {
        let text = service.health_failure.clone().or_else(|| failure(service))?;
        Some(Evidence::new(host.subject(), text))
    });
    let (log, start) = match &first.unit {
        Some(unit) => (format!("journalctl -u {unit}"), format!("systemctl restart {unit}")),
        None => {
            let pod = first.component.static_pod()?;
            (format!("master-logs {pod} {pod}"), format!("master-restart {pod}"))
        }
    };
    let finding = Finding::new(host.subject(), summary.join("; "))
        .with(evidence)
        .with_log(format!("{}: {log}", host.subject()), &first.log);
    let advice = match (first.state, first.component.static_pod()) {
        (RunState::Missing, Some(_)) => {
            "Unmask or install its unit. From 3.10 on, put its file back into /etc/origin/node/pods/.".to_owned()
        }
        (RunState::Missing, None) => "Unmask or install its unit.".to_owned(),
        _ => format!("Read `{log}` there, repair the cause, and run `{start}`."),
    };
    Some(finding.advising(advice))
}
