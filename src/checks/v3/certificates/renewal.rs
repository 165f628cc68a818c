//! The plan that renews expired certificates. It starts from a cluster with no API.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::SignedDuration;

use super::{
    days_from,
    expired::{expired_in_use, is_down, lapsed},
    expiring::ends_soon,
};
use crate::{
    checks::v3::control_plane::ControlPlane,
    engine::PlanOptions,
    formats::program::Program,
    model::{
        Certificates, Duty, Facts, Held, Host, NODE_UNITS, NODE_USER_PREFIX, Need, Role, Source,
        Standing,
    },
    plan::{Action, Condition, FileRef, Plan, Renewal, Service, StageKind, Task},
};

pub const MASTER_DAYS: &str = "openshift_master_cert_expire_days";
pub const NODE_DAYS: &str = "openshift_node_cert_expire_days";
const INSTALLERS_DAYS: u32 = 730;
const CONTROLLERS_DAYS: u32 = 365;
/// A signer whose clock is further off would write dates that no one else accepts.
const MOST_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// What one host needs, by the service that reads it.
struct Work {
    control_plane: Vec<Action>,
    kubelet: Vec<Action>,
}

pub fn plan(facts: &Facts, hosts: &[&Host], options: &PlanOptions) -> Plan {
    let mut plan = Plan::new("Nothing: an expired certificate is never put back.");
    let beyond_repair = beyond_repair(facts);
    let work = hosts.iter().filter_map(|host| {
        let work = match &beyond_repair {
            Some(reason) => Err(anyhow::anyhow!("{reason}")),
            None => work(facts, host),
        };
        Some((*host, plan.unless_declined(host.subject(), work)?))
    });
    // Masters that serve nobody go first, so that restarting the others never adds to the outage.
    let work = work.sorted_by_key(|(host, _)| !is_down(facts, host)).collect_vec();
    let restarts_masters = work.iter().any(|(_, work)| !work.control_plane.is_empty());
    let control_plane = restarts_masters.then(|| ControlPlane::of(facts, options, &mut plan));

    let (mut masters, mut nodes) = (Vec::new(), Vec::new());
    for (host, Work { control_plane: mut first, kubelet: mut later }) in work {
        let is_static_pod = host.master_config.known().is_some_and(|it| it.runs_as_static_pod);
        let kubelet = host.unit_among(&NODE_UNITS);
        let is_stopped = kubelet.is_some_and(|(_, unit)| !unit.active);
        let restarts_kubelet = !later.is_empty() || (is_static_pod && is_stopped);
        if let Some((unit, _)) = kubelet.filter(|_| restarts_kubelet) {
            let service = Service::Unit(unit.to_owned());
            later.push(Action::restart(&host.name, service));
        }
        let revival = control_plane.as_ref().filter(|_| !first.is_empty());
        let revival = revival.map(|it| it.revive(host, |master| is_down(facts, master)));
        // Only its kubelet starts a static pod. Any other kubelet waits for the API.
        if is_static_pod {
            first.append(&mut later);
        }
        first.extend(revival.and_then(|steps| plan.unless_hindered(steps)).into_iter().flatten());
        if kubelet.is_some() && (restarts_kubelet || !is_stopped) && is_admitted(facts, host) {
            later.push(Condition::Heartbeats(vec![host.subject().to_owned()]).into());
        }
        masters.push(Task::new(host.subject(), first).broken_before(true));
        nodes.push(Task::new(host.subject(), later).broken_before(true));
    }

    let revived = masters.iter().find(|task| !task.steps.is_empty());
    plan.spare_login = revived.and_then(|task| Some(facts.host(&task.subject)?.name.clone()));
    let api_has_failed = facts.source_gap(Source::Api).is_some_and(|gap| gap.failed);
    let api_will_return = api_has_failed && plan.spare_login.is_some();
    if !nodes.is_empty() && !api_will_return {
        plan.require(facts, Need::Nodes);
    }
    plan.repair("Bring the masters back", StageKind::OneAtATime, masters);
    plan.repair("Bring the nodes back", StageKind::Batches, nodes);
    plan
}

/// New leaves would not bring such a cluster back, and its restarts could make it worse.
fn beyond_repair(facts: &Facts) -> Option<String> {
    let cores =
        facts.certificate_holders().filter(|(it, _)| it.is(Role::Master) || it.is(Role::Etcd));
    let mut expired =
        cores.flat_map(|(host, all)| expired_in_use(facts, all).map(move |it| (host, it)));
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

/// A node that is turned away for its name cannot show that its certificate works.
fn is_admitted(facts: &Facts, host: &Host) -> bool {
    !(facts.has_node_restriction() && matches!(host.standing(), Standing::Rejected(_)))
}

fn work(facts: &Facts, host: &Host) -> Result<Work> {
    let all = host.certificates.known().context("Its certificates were not read.")?;
    let expired = lapsed(facts, host, all);
    let mut work = Work { control_plane: Vec::new(), kubelet: Vec::new() };
    // The installer made them within minutes of each other, so the rest are about to follow.
    for held in all.in_use().filter(|held| ends_soon(held, facts.collected_at)) {
        let is_due = expired.iter().any(|it| std::ptr::eq(*it, held));
        let renewals = match renewals(facts, host, all, held) {
            Err(reason) if is_due && held.duty != Duty::Bootstrap => {
                bail!("{} cannot be renewed: {reason}.", held.path)
            }
            renewals => renewals.unwrap_or_default(),
        };
        let is_control_planes = held.duty.is_control_planes();
        if is_control_planes { &mut work.control_plane } else { &mut work.kubelet }
            .extend(renewals);
    }
    // A spare can be the twin of several certificates, and is renewed with the first.
    let mut seen = std::collections::HashSet::new();
    for steps in [&mut work.control_plane, &mut work.kubelet] {
        steps.retain(|step| matches!(step, Action::Renew(it) if seen.insert(it.file.clone())));
    }
    Ok(work)
}

/// For the certificate, and for the spare files that hold the same one.
fn renewals(facts: &Facts, host: &Host, all: &Certificates, held: &Held) -> Result<Vec<Action>> {
    let Held { duty, certificate, .. } = held;
    ensure!(
        duty.is_control_planes() || duty.is_kubelets() || *duty == Duty::Bootstrap,
        "only the installer replaces a {} certificate",
        duty.name()
    );
    ensure!(held.key_fits != Some(false), "its key does not fit");
    ensure!(host.is(Role::Master) || is_nodes_own(host, held), "it is not this node's own");
    let issuer = issuer_of(facts, held)?;
    let days = match duty {
        _ if duty.is_rotated() => CONTROLLERS_DAYS,
        _ => days_from(facts, if duty.is_kubelets() { NODE_DAYS } else { MASTER_DAYS })
            .filter(|days| *days > 0)
            .unwrap_or(INSTALLERS_DAYS),
    };
    let twins = all.of(Duty::Spare).filter(|spare| {
        let twin = &spare.certificate;
        (&twin.key_id, &twin.subject, twin.not_after)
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
    Ok([held].into_iter().chain(twins).map(renewal).map(Action::Renew).collect())
}

/// Renewing whatever lies on a node would hand it an administrator's login that had lapsed.
fn is_nodes_own(host: &Host, held: &Held) -> bool {
    let subject = held.certificate.subject.to_lowercase();
    let is_serving = matches!(held.duty, Duty::NodeServing | Duty::RotatedServing);
    subject.ends_with(&format!("cn={NODE_USER_PREFIX}{}", host.subject()))
        || (is_serving && !subject.contains("system:"))
}

fn issuer_of(facts: &Facts, leaf: &Held) -> Result<FileRef> {
    let masters = facts.masters().filter_map(|master| Some((master, master.certificates.known()?)));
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
    let is_on_time =
        |all: &Certificates| all.clock.duration_since(facts.collected_at).abs() < MOST_SKEW;
    let (master, _, ca) = signers.find(|(_, all, _)| is_on_time(all)).context(
        "the masters' clocks are over an hour from this machine's; set them right first",
    )?;
    Ok(FileRef::on(master, &ca.path))
}
