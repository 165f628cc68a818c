use itertools::Itertools;

use super::{bootstrap, evidence, expiry_text, finding_about, renewal};
use crate::{
    checks::shared::REQUEST_GRACE_MINUTES,
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::pki::Profile,
    model::{
        BootstrapToken, Certificates, Component, Cx, Decision, Duty, Held, Host, Kind, Need, Node,
        Purpose, Role, SigningRequest, Unknown,
    },
    plan::Plan,
};

pub struct Expired;

impl Check for Expired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Node::NEED,
            Need::MasterConfigs,
            Need::Services,
            BootstrapToken::NEED,
            SigningRequest::NEED,
            Need::Variable(renewal::MASTER_DAYS),
            Need::Variable(renewal::NODE_DAYS),
        ]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let hosts = cx.certificate_holders().filter_map(|(host, all)| {
            let expired = to_renew(cx, host, all);
            let remark = |held: &Held| expiry_text(&held.certificate, cx.now());
            finding_about(host, summary(&expired), expired, remark)
                .or_else(|| not_restarted(cx, host))
        });
        Ok(hosts.chain(named(cx)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let hosts = findings.iter().filter_map(|finding| cx.host_called(&finding.subject));
        renewal::plan(cx, &hosts.collect_vec(), options)
    }
}

/// The expired certificates that this check reports. A bootstrap login alone has its own check.
pub fn to_renew<'a>(cx: Cx, host: &Host, all: &'a Certificates) -> Vec<&'a Held> {
    // The API is often down here. It only shows whether another check reports the cause.
    let cx = cx.optional();
    let mut expired = expired_in_use(cx, all).filter(|it| it.duty != Duty::Named).collect_vec();
    let has = |duty| expired.iter().any(|held| held.duty == duty);
    // While the API works, what keeps a kubelet from rotating is the cause, and has its own check.
    if !expired.is_empty() && !cx.masters().any(|master| is_down(cx, master)) {
        let is_locked_out = has(Duty::RotatedClient)
            && (awaits_approval(cx, host, Purpose::Client)
                || (!host.is(Role::Master) && bootstrap::fault(cx, all).is_some()));
        if is_locked_out {
            expired.retain(|held| !held.duty.is_rotated());
        } else if has(Duty::RotatedServing) && awaits_approval(cx, host, Purpose::Serving) {
            expired.retain(|held| held.duty != Duty::RotatedServing);
        }
    }
    if expired.iter().all(|held| held.duty == Duty::Bootstrap) { Vec::new() } else { expired }
}

fn awaits_approval(cx: Cx, host: &Host, purpose: Purpose) -> bool {
    let (Ok(Some(applicant)), Ok(nodes), Ok(api)) =
        (cx.applicant(host.subject()), cx.all::<Node>(), cx.api_address())
    else {
        return false;
    };
    let mut own = cx.seen::<SigningRequest>().filter(|it| it.node() == Some(host.subject()));
    own.any(|request| {
        request.decision == Decision::Pending
            && cx.has_lasted(request.created_at, REQUEST_GRACE_MINUTES)
            && applicant.vet(request, nodes.clone(), api).is_ok_and(|asked| asked == purpose)
    })
}

pub fn expired_in_use<'a>(cx: Cx, all: &'a Certificates) -> impl Iterator<Item = &'a Held> {
    all.held.iter().filter(move |held| cx.has_expired(all, held) && all.is_in_use(held))
}

/// No client accepts this master, whatever its health probe says.
pub fn is_down(cx: Cx, master: &Host) -> bool {
    let serves_expired = |all| expired_in_use(cx, all).any(|it| it.duty == Duty::ApiServing);
    master.certificates.known().is_some_and(serves_expired) || still_served(cx, master).is_some()
}

/// An expired certificate that the API serves, although its file has another.
pub fn still_served<'a>(cx: Cx, master: &'a Host) -> Option<&'a Profile> {
    // A snapshot of an older ocp-fix has no services. Only a read that failed is a gap.
    if master.is(Role::Master) && !master.services.is_not_collected() {
        cx.fact(master, &master.services).ok()?;
    }
    let now = cx.now().min(master.certificates.known()?.clock);
    master.service(Component::Api)?.served.as_ref().filter(|served| served.not_after < now)
}

fn not_restarted(cx: Cx, master: &Host) -> Option<Finding> {
    let served = still_served(cx, master)?;
    let text = format!("the API serves {}: {}", served.subject, expiry_text(served, cx.now()));
    let summary =
        "its API still serves an expired certificate, since no restart has loaded the new one";
    Some(Finding::new(master.subject(), summary).with([Evidence::new(master.subject(), text)]))
}

fn summary(expired: &[&Held]) -> &'static str {
    let any = |test: fn(Duty) -> bool| expired.iter().any(|held| test(held.duty));
    if any(Duty::is_authority) {
        "a CA that it relies on has expired"
    } else if any(Duty::is_etcds) {
        "certificates for etcd have expired"
    } else if any(Duty::is_control_planes) {
        "certificates of the control plane have expired"
    } else {
        "certificates of its kubelet have expired"
    }
}

/// Each has its path as its subject, so that the masters can be fixed without them.
fn named(cx: Cx) -> impl Iterator<Item = Finding> {
    let expired = cx.certificate_holders().flat_map(|(host, all)| {
        let named = all.of(Duty::Named).filter(|held| cx.has_expired(all, held));
        named.map(move |held| {
            (&held.path, evidence(host, held, &expiry_text(&held.certificate, cx.now())))
        })
    });
    let by_path = expired.into_group_map().into_iter().sorted_by_key(|(path, _)| *path);
    by_path.map(|(path, evidence)| {
        Finding::new(path, "a named certificate has expired").with(evidence).advising(
            "Get a new one from its issuer, put it on every master, and restart each API in turn.",
        )
    })
}
