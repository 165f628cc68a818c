//! The plan that renews expired certificates. It works while the API is down.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::SignedDuration;

use super::{
    days_from,
    expired::{expired_in_use, is_down, still_served, to_renew},
    expiring::ends_soon,
};
use crate::{
    checks::v3::control_plane::ControlPlane,
    engine::PlanOptions,
    formats::program::Program,
    model::{
        Certificates, Component, Cx, Duty, Gap, Held, Host, HostService, Kind, NODE_UNITS,
        NODE_USER_PREFIX, Need, Node, Role, Source, Standing,
    },
    plan::{Action, Condition, FileRef, Plan, Renewal, Service, StageKind, Task},
};

pub const MASTER_DAYS: &str = "openshift_master_cert_expire_days";
pub const NODE_DAYS: &str = "openshift_node_cert_expire_days";
const INSTALLER_DEFAULT_DAYS: u32 = 730;
const ROTATED_DAYS: u32 = 365;
/// A signer whose clock is further off would write dates that no one else accepts.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// What one host needs, by the service that reads it.
struct Work {
    control_plane: Vec<Action>,
    kubelet: Vec<Action>,
}

pub fn plan(cx: Cx, hosts: &[&Host], options: &PlanOptions) -> Plan {
    let mut plan = Plan::new("Nothing: an expired certificate is never restored.");
    let refusal = expired_ca_or_etcd(cx);

    let work = hosts.iter().filter_map(|host| {
        let work = match &refusal {
            Some(reason) => Err(anyhow::anyhow!("{reason}")),
            None => work(cx, host),
        };
        Some((*host, plan.unless_declined(host.subject(), work)?))
    });
    // Masters that are down go first, so that restarting the others never adds to the outage.
    let work = work.sorted_by_key(|(host, _)| !is_down(cx, host)).collect_vec();
    if !work.is_empty() {
        plan.obstacles.extend(unread_masters_and_etcd(cx, options));
    }
    let needs_restart =
        |host, renewals: &[Action]| !renewals.is_empty() || still_served(cx, host).is_some();
    let restarts_masters = work.iter().any(|(host, work)| needs_restart(host, &work.control_plane));
    let control_plane = restarts_masters.then(|| ControlPlane::of(cx, options, &mut plan));

    let (mut masters, mut nodes) = (Vec::new(), Vec::new());
    for (host, Work { control_plane: mut first, kubelet: mut later }) in work {
        let is_static_pod = host.master_config.known().is_some_and(|it| it.runs_as_static_pod);
        let kubelet = host.unit_among(&NODE_UNITS);
        let is_stopped = kubelet.is_some_and(|(_, unit)| !unit.active);
        let is_outdated = host.service(Component::Kubelet).is_some_and(HostService::is_outdated);
        let restarts_kubelet = !later.is_empty() || is_outdated || (is_static_pod && is_stopped);
        if let Some((unit, _)) = kubelet.filter(|_| restarts_kubelet) {
            let service = Service::Unit(unit.to_owned());
            later.push(Action::restart(&host.name, service));
        }
        let restarts = control_plane.as_ref().filter(|_| needs_restart(host, &first));
        let restarts = restarts.map(|it| it.restart(host, |master| is_down(cx, master)));
        // Only its kubelet starts a static pod. Any other kubelet waits for the API.
        if is_static_pod {
            first.append(&mut later);
        }
        first.extend(restarts.and_then(|steps| plan.unless_hindered(steps)).into_iter().flatten());
        if kubelet.is_some() && (restarts_kubelet || !is_stopped) && is_admitted(cx, host) {
            later.push(Condition::Heartbeats(vec![host.subject().to_owned()]).into());
        }
        masters.push(Task::new(host.subject(), first).broken_before(true));
        nodes.push(Task::new(host.subject(), later).broken_before(true));
    }

    let restarted = masters.iter().find(|task| !task.steps.is_empty());
    plan.spare_login = restarted.and_then(|task| Some(cx.host(&task.subject)?.name.clone()));
    let api_has_failed =
        cx.gaps(Node::NEED).iter().any(|gap| gap.failed && gap.subject == Source::Api.name());
    let api_will_return = api_has_failed && plan.spare_login.is_some();
    if !nodes.is_empty() && !api_will_return {
        plan.require(cx, Node::NEED);
    }
    plan.repair("Bring the masters back", StageKind::OneAtATime, masters);
    plan.repair("Bring the nodes back", StageKind::Batches, nodes);
    plan
}

fn runs_control_plane(host: &Host) -> bool {
    host.is(Role::Master) || host.is(Role::Etcd)
}

/// An obstacle for each host or file that [`expired_ca_or_etcd`] cannot look at.
fn unread_masters_and_etcd(cx: Cx, options: &PlanOptions) -> Vec<String> {
    let obstacle = |Gap { subject, reason, .. }| {
        let host =
            cx.host_called(&subject).filter(|it| runs_control_plane(it) && !options.waives(it))?;
        let hint = format!("; --waive {subject} accepts that risk");
        Some(format!(
            "{subject} may have an expired CA or etcd certificate that could not be read: {reason}{}",
            if host.was_read() { "" } else { &hint }
        ))
    };
    cx.gaps(Need::Certificates).into_iter().filter_map(obstacle).collect()
}

/// Renewing the other certificates would not repair such a cluster, and restarts could harm it.
fn expired_ca_or_etcd(cx: Cx) -> Option<String> {
    let hosts = cx.certificate_holders().filter(|(host, _)| runs_control_plane(host));
    let mut expired =
        hosts.flat_map(|(host, all)| expired_in_use(cx, all).map(move |it| (host, it)));
    let (host, held) =
        expired.find(|(_, held)| held.duty.is_authority() || held.duty.is_etcds())?;
    Some(format!(
        "The {} certificate {}:{} has expired, so ocp-fix changes nothing. \
         `{Program} explain cluster-certs-expired` names the playbooks to run.",
        held.duty.name(),
        host.subject(),
        held.path
    ))
}

/// A node that NodeRestriction rejects for its name cannot show that its certificate works.
fn is_admitted(cx: Cx, host: &Host) -> bool {
    !(cx.has_node_restriction() && matches!(host.standing(), Standing::Rejected(_)))
}

fn work(cx: Cx, host: &Host) -> Result<Work> {
    let all = host.certificates.known().context("Its certificates were not read.")?;
    // A renewal has no effect until the services that load the files are restarted.
    cx.fact(host, &host.units)?;
    let expired = to_renew(cx, host, all);
    let mut work = Work { control_plane: Vec::new(), kubelet: Vec::new() };
    // The installer made them within minutes of each other, so the rest expire soon too.
    for held in all.in_use().filter(|held| ends_soon(held, cx.now())) {
        let is_due = expired.iter().any(|it| std::ptr::eq(*it, held));
        let renewals = match renewals(cx, host, all, held) {
            Err(reason) if is_due && held.duty != Duty::Bootstrap => {
                bail!("{} cannot be renewed: {reason}.", held.path)
            }
            renewals => renewals.unwrap_or_default(),
        };
        let is_control_planes = held.duty.is_control_planes();
        if is_control_planes { &mut work.control_plane } else { &mut work.kubelet }
            .extend(renewals);
    }
    // A spare file can be a copy of several certificates. It is renewed only once.
    let mut seen = std::collections::HashSet::new();
    for steps in [&mut work.control_plane, &mut work.kubelet] {
        steps.retain(|step| matches!(step, Action::Renew(it) if seen.insert(it.file.clone())));
    }
    Ok(work)
}

/// For the certificate, and for the spare files that hold the same one.
fn renewals(cx: Cx, host: &Host, all: &Certificates, held: &Held) -> Result<Vec<Action>> {
    let Held { duty, certificate, .. } = held;
    ensure!(
        duty.is_control_planes() || duty.is_kubelets() || *duty == Duty::Bootstrap,
        "only the installer replaces a {} certificate",
        duty.name()
    );
    ensure!(held.key_fits != Some(false), "its key does not fit");
    ensure!(host.is(Role::Master) || is_nodes_own(host, held), "it is not this node's own");
    let issuer = issuer_of(cx, held)?;
    let days = match duty {
        _ if duty.is_rotated() => ROTATED_DAYS,
        // Without the inventory, the installer's default is good enough.
        _ => days_from(cx.optional(), if duty.is_kubelets() { NODE_DAYS } else { MASTER_DAYS })
            .filter(|days| *days > 0)
            .unwrap_or(INSTALLER_DEFAULT_DAYS),
    };
    let copies = all.of(Duty::Spare).filter(|spare| {
        let copy = &spare.certificate;
        (&copy.key_id, &copy.subject, copy.not_after)
            == (&certificate.key_id, &certificate.subject, certificate.not_after)
    });
    let renewal = |held: &Held| Renewal {
        file: FileRef::on(host, &held.path),
        embedded: held.embedded,
        key_id: certificate.key_id.clone(),
        ends: certificate.not_after,
        days,
        issuer: issuer.clone(),
    };
    Ok([held].into_iter().chain(copies).map(renewal).map(Action::Renew).collect())
}

/// An expired administrator's certificate that was left on a node must not be renewed.
fn is_nodes_own(host: &Host, held: &Held) -> bool {
    let subject = held.certificate.subject.to_lowercase();
    let is_serving = matches!(held.duty, Duty::NodeServing | Duty::RotatedServing);
    subject.ends_with(&format!("cn={NODE_USER_PREFIX}{}", host.subject()))
        || (is_serving && !subject.contains("system:"))
}

fn issuer_of(cx: Cx, leaf: &Held) -> Result<FileRef> {
    let masters = cx.masters().filter_map(|master| Some((master, master.certificates.known()?)));
    let copies = masters.flat_map(|(master, all)| all.held.iter().map(move |ca| (master, all, ca)));
    let mut issuers = copies
        .filter(|(_, _, ca)| {
            matches!(ca.duty, Duty::ClusterCa | Duty::FrontProxyCa)
                && leaf.anchor.as_ref() == Some(&ca.certificate.key_id)
                && leaf.certificate.issuer == ca.certificate.subject
        })
        .peekable();
    let issuer = &leaf.certificate.issuer;
    ensure!(issuers.peek().is_some(), "no master that was read signs as {issuer}");
    let mut signers = issuers.filter(|(_, _, ca)| ca.key_fits == Some(true)).peekable();
    ensure!(
        signers.peek().is_some(),
        "no master has the key of {issuer}; restore it from a backup"
    );
    let is_on_time = |all: &Certificates| all.clock.duration_since(cx.now()).abs() < MAX_CLOCK_SKEW;
    let (master, _, ca) = signers
        .find(|(_, all, _)| is_on_time(all))
        .context("the masters' clocks are over an hour from this machine's; correct them first")?;
    Ok(FileRef::on(master, &ca.path))
}
