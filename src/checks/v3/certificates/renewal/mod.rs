//! The plan that renews the hosts' certificates and extends their CAs. It works while the API is down.
//!
//! Each host's files change just before its own restarts. An extended CA is as good as the old one,
//! so hosts can differ meanwhile, and a killed run leaves a finding on each host that it has not reached.

mod etcd;
mod work;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use jiff::SignedDuration;

use self::{etcd::Members, work::Work};
pub use self::{etcd::restart_etcd, work::unloaded_certificates};
use super::{authorities::Authorities, expired};
use crate::{
    checks::v3::control_plane::ControlPlane,
    engine::{Finding, PlanOptions},
    model::{
        BootstrapToken, Component, Cx, Gap, Host, Kind, NODE_UNITS, Need, Node, Role,
        SigningRequest, Source, Standing,
    },
    plan::{Condition, Plan, StageKind, Task},
};

const MASTER_DAYS: &str = "openshift_master_cert_expire_days";
const NODE_DAYS: &str = "openshift_node_cert_expire_days";
/// A host whose clock is further off would write or refuse dates that others do not.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// What the plan reads besides the certificates.
pub const USES: &[Need] = &[
    Node::NEED,
    Need::MasterConfigs,
    Need::Services,
    Need::EtcdReach,
    BootstrapToken::NEED,
    SigningRequest::NEED,
    Need::Variable(MASTER_DAYS),
    Need::Variable(NODE_DAYS),
];

pub fn plan(cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
    let mut plan = Plan::new("Nothing: an expired certificate is never restored.");
    let authorities = Authorities::of(cx);
    let mut work = work_for(cx, findings, &authorities, options, &mut plan);
    if work.is_empty() {
        return plan;
    }
    plan.subjects.extend(work.iter().map(|it| it.host.subject().to_owned()));
    plan.obstacles.extend(unread_masters_and_etcd(cx, options));
    // An earlier run may have been killed before its restarts, and nothing here works without them.
    let others = cx.hosts().iter().filter(|it| runs_control_plane(it) && !options.waives(it));
    let others = others.filter(|host| !plan.subjects.contains(host.subject()));
    let pending = others.filter_map(|host| Work::pending(cx, host)).collect_vec();
    work.extend(pending);

    let members = Members::of(cx, options);
    let extended = work.iter().flat_map(|it| &it.authorities).unique_by(|ca| ca.file());
    let extensions =
        extended.filter_map(|ca| Some((ca.host.subject(), ca.extension(cx)?))).collect_vec();
    if !extensions.is_empty() || work.iter().any(Work::changes_etcd) {
        let backups = plan.unless_hindered(members.backups(cx)).unwrap_or_default();
        plan.add("Back up etcd", StageKind::OneAtATime, backups);
    }
    let extensions = extensions.into_iter().map(|(host, step)| Task::new(host, [step]));
    plan.add("Extend the CAs", StageKind::OneAtATime, extensions.map(|it| it.broken_before(true)));
    let had_no_quorum = members.lack_quorum();
    let repairs_etcd = members.add_stages(cx, &mut work, &mut plan);
    add_masters(cx, &mut work, had_no_quorum, options, &mut plan);

    let api_has_failed =
        cx.gaps(Node::NEED).iter().any(|gap| gap.failed && gap.subject == Source::Api.name());
    if !(api_has_failed && (repairs_etcd || plan.spare_login.is_some())) {
        plan.require(cx, Node::NEED);
    }
    let nodes =
        work.into_iter().filter_map(|it| plan.unless_hindered(node_task(cx, it))).collect_vec();
    plan.add("Renew the nodes", StageKind::Batches, nodes);
    plan
}

/// The hosts of the findings, without those that are declined.
fn work_for<'a>(
    cx: Cx<'a>,
    findings: &[&Finding],
    authorities: &'a Authorities<'a>,
    options: &PlanOptions,
    plan: &mut Plan,
) -> Vec<Work<'a>> {
    let control_plane = cx.hosts().iter().filter(|host| runs_control_plane(host));
    let refusal = control_plane.map(|host| may_sign_on(cx, host)).find_map(Result::err);
    let hosts = findings.iter().filter_map(|finding| cx.host_called(&finding.subject));
    let work = hosts.filter_map(|host| {
        let work = match &refusal {
            Some(reason) => Err(anyhow!("{reason}")),
            None => may_sign_on(cx, host).and_then(|()| Work::of(cx, host, authorities, options)),
        };
        plan.unless_declined(host.subject(), work)
    });
    work.collect()
}

/// Fails if the host's certificates must not be judged by their dates.
pub fn may_sign_on(cx: Cx, host: &Host) -> Result<()> {
    ensure!(
        !host.is_from_sosreport,
        "A sosreport does not show the CAs' keys. On the live cluster, `apply` can renew it."
    );
    let clock = host.certificates.known().map_or(cx.now(), |all| all.clock);
    ensure!(
        clock.duration_since(cx.now()).abs() < MAX_CLOCK_SKEW,
        "The clocks of {} and of this machine are over an hour apart, and a wrong clock looks like \
         expiry. Correct the wrong one first.",
        host.subject()
    );
    Ok(())
}

fn add_masters(
    cx: Cx,
    work: &mut [Work],
    had_no_quorum: bool,
    options: &PlanOptions,
    plan: &mut Plan,
) {
    let is_down = |master: &Host| had_no_quorum || expired::is_down(cx, master);
    let control_plane =
        work.iter().any(|it| it.api.restarts).then(|| ControlPlane::of(cx, options, plan));
    // Masters that are down go first, so that restarting the others never adds to the outage.
    let masters = work.iter_mut().filter(|it| it.host.is(Role::Master));
    let mut tasks = Vec::new();
    let masters = masters.sorted_by_key(|it| !is_down(it.host)).collect_vec();
    let mut restarted = masters.iter().filter(|it| it.api.restarts).map(|it| it.host);
    let last_that_is_down = restarted.rfind(|host| is_down(host));
    for work in masters {
        let (host, mut steps) = (work.host, std::mem::take(&mut work.api.steps));
        // Only its kubelet starts a static pod. Any other kubelet waits for the API.
        if work::has_static_pod(host, Component::Api) {
            steps.extend(plan.unless_hindered(work.take_kubelet()).into_iter().flatten());
        }
        if let Some(control_plane) = control_plane.as_ref().filter(|_| work.api.restarts) {
            steps.extend(
                plan.unless_hindered(control_plane.restart(host, is_down)).into_iter().flatten(),
            );
            // The installer's load balancer may keep sending ocp-fix to a master that is still down.
            let all_serve =
                !is_down(host) || last_that_is_down.is_some_and(|it| it.name == host.name);
            steps.extend(all_serve.then(|| Condition::ControllersLead.into()));
        }
        if !steps.is_empty() {
            plan.spare_login.get_or_insert_with(|| host.name.clone());
        }
        tasks.push(Task::new(host.subject(), steps).broken_before(true));
    }
    plan.add("Renew the masters, one at a time", StageKind::OneAtATime, tasks);
}

fn node_task(cx: Cx, mut work: Work) -> Result<Task> {
    let host = work.host;
    let reports = work.restarts_kubelet || host.has_active(&NODE_UNITS);
    let mut steps = work.take_kubelet()?;
    if reports && is_admitted(cx, host) {
        steps.push(Condition::Heartbeats(vec![host.subject().to_owned()]).into());
    }
    Ok(Task::new(host.subject(), steps).broken_before(true))
}

fn runs_control_plane(host: &Host) -> bool {
    host.is(Role::Master) || host.is(Role::Etcd)
}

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

/// A node that NodeRestriction rejects for its name cannot show that its certificate works.
fn is_admitted(cx: Cx, host: &Host) -> bool {
    !(cx.has_node_restriction() && matches!(host.standing(), Standing::Rejected(_)))
}
