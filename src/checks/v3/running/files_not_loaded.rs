use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::{
    checks::v3::{
        certificates::restart_etcd,
        control_plane::{ControlPlane, restart_controllers},
        on_hosts,
    },
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        Component, Cx, Duty, ETCD_CONFIG_PATH, Host, HostService, Kind, MASTER_CONFIG, Need, Node,
        Reach, Role, Unknown,
    },
    plan::{Action, Condition, Plan, Safeguard, StageKind, Task},
};

pub struct FilesNotLoaded;

impl Check for FilesNotLoaded {
    fn needs(&self) -> &'static [Need] {
        &[Need::Services, Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Node::NEED, Need::MasterConfigs, Need::NodeCredentials, Need::EtcdReach]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.hosts().iter().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Nothing: a restart cannot be undone.");
        let hosts = findings.iter().filter_map(|finding| cx.host(&finding.subject));
        let is_restartable =
            |host: &&Host| plan.unless_declined(host.subject(), may_restart(cx, host)).is_some();
        let hosts = hosts.filter(is_restartable).collect_vec();
        let with = |components: &'static [Component]| {
            let has =
                move |host: &&Host| outdated(host).any(|it| components.contains(&it.component));
            hosts.iter().copied().filter(has).collect_vec()
        };

        let members = with(&[Component::Etcd]);
        plan.subjects.extend(members.iter().map(|host| host.subject().to_owned()));
        restart_etcd(cx, &members, options, &mut plan);

        let nodes = with(&[Component::Kubelet]);
        if !nodes.is_empty() {
            plan.require(cx, Node::NEED);
        }
        let tasks =
            nodes.iter().filter_map(|host| plan.unless_hindered(restart_kubelet(host))).collect();
        plan.repair("Restart each kubelet", StageKind::Batches, tasks);

        let masters = with(&[Component::Api, Component::Controllers]);
        if masters.is_empty() {
            return plan;
        }
        // The new config may be the one that turns NodeRestriction on.
        if masters.iter().any(|master| cx.restricts_nodes(master) && lacks_config(master)) {
            let safeguard = Safeguard::WorkingNodesAdmitted { waived: options.waived.clone() };
            plan.obstacles
                .extend(safeguard.objections(cx).into_iter().filter(|_| nodes.is_empty()));
            let task = Task::new("nodes", [Action::require(safeguard)]);
            plan.add("Look at every node again", StageKind::OneAtATime, [task]);
        }
        let control_plane = ControlPlane::of(cx, options, &mut plan);
        let restart = |master: &Host| {
            let steps = match master.service(Component::Api).is_some_and(HostService::is_outdated) {
                true => control_plane.restart(master, |_| false)?,
                false => Vec::from_iter(restart_controllers(master)),
            };
            Ok(Task::new(master.subject(), steps))
        };
        let tasks =
            masters.iter().filter_map(|master| plan.unless_hindered(restart(master))).collect();
        plan.repair("Restart the masters, one at a time", StageKind::OneAtATime, tasks);
        plan
    }
}

fn outdated(host: &Host) -> impl Iterator<Item = &HostService> + Clone {
    host.services.known().into_iter().flatten().filter(|service| service.is_outdated())
}

fn lacks_config(master: &Host) -> bool {
    let api = master.service(Component::Api).into_iter();
    api.flat_map(|api| &api.changed_files).any(|file| file.path == MASTER_CONFIG)
}

fn finding(host: &Host) -> Option<Finding> {
    outdated(host).next()?;
    let evidence = outdated(host).flat_map(|service| {
        let started = service.started_at.unwrap_or_default().strftime("%F %T UTC");
        let files = service.changed_files.iter().map(move |file| {
            let modified = file.modified_at.strftime("%F %T UTC");
            Evidence::in_file(
                host,
                &file.path,
                format!("modified {modified}; {service} started {started}"),
            )
        });
        let served = service.served.iter().map(move |it| {
            let ends = it.not_after.strftime("%F");
            let text = format!(
                "{service} serves {}, valid until {ends}, which is not in its files",
                it.subject
            );
            Evidence::new(host.subject(), text)
        });
        served.chain(files)
    });
    let summary = format!(
        "the files of {} have changed, and no restart has loaded them",
        outdated(host).join(" and ")
    );
    Some(Finding::new(host.subject(), summary).with(evidence))
}

/// A restart must not replace a state that works with files that are known not to.
fn may_restart(cx: Cx, host: &Host) -> Result<()> {
    let has = |component| outdated(host).any(|service| service.component == component);
    ensure!(
        !has(Component::Runtime),
        "Restarting Docker stops its containers. Drain the node, and restart it by hand."
    );
    let mut of_etcd = host.service(Component::Etcd).into_iter().flat_map(|it| &it.changed_files);
    ensure!(
        !of_etcd.any(|file| file.path == ETCD_CONFIG_PATH),
        "Restart etcd by hand, one member at a time, while all members are healthy."
    );
    let all = host.certificates.known().context("Its certificates were not read.")?;
    let mut unusable =
        all.in_use().filter(|it| cx.has_expired(all, it) || it.key_fits == Some(false));
    if let Some(held) = unusable.find(|held| held.duty != Duty::Bootstrap) {
        bail!("{} has expired or does not fit its key. Repair that first.", held.path);
    }
    let gap = host.gap(&host.master_config).filter(|_| host.is(Role::Master));
    let gap = gap.or_else(|| host.gap(&host.credential).filter(|_| host.is(Role::Node)));
    if let Some(reason) = gap.map(|gap| gap.reason).or_else(|| all.unreadable.first().cloned()) {
        bail!("A restart would load a file that cannot be read: {reason}");
    }
    let members = host.etcd_members.known().filter(|it| has(Component::Api) && !it.is_empty());
    ensure!(
        members.is_none_or(|all| all.iter().any(|it| it.reach == Reach::Open)),
        "It reaches none of the etcd members that its config now names. Repair that first."
    );
    let is_miscased = host.certified_name().is_some_and(|name| host.is_miscased_as(name));
    ensure!(
        !(has(Component::Kubelet) && is_miscased && cx.has_node_restriction()),
        "With the kubeconfig that its config names, NodeRestriction would lock the node out."
    );
    Ok(())
}

fn restart_kubelet(host: &Host) -> Result<Task> {
    let reports = Condition::Heartbeats(vec![host.subject().to_owned()]);
    Ok(Task::new(host.subject(), [on_hosts::restart_node(host)?, reports.into()]))
}
