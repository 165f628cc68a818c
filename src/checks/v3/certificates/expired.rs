use itertools::Itertools;

use super::{bootstrap, custom, expiry_text, finding_about, renewal};
use crate::{
    checks::shared::REQUEST_GRACE_MINUTES,
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::pki::Profile,
    model::{
        Certificates, Component, Cx, Decision, Duty, Held, Host, Need, Node, Purpose, Role,
        SigningRequest, Unknown,
    },
    plan::Plan,
};

pub struct Expired;

impl Check for Expired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        renewal::USES
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let hosts = cx.certificate_holders().filter_map(|(host, all)| {
            let expired = to_renew(cx, host, all);
            let remark = |held: &Held| expiry_text(&held.certificate, cx.now());
            finding_about(host, summary(&expired), expired, remark)
                .or_else(|| not_restarted(cx, host))
                .or_else(|| not_loaded(cx, host))
        });
        let has_expired = |all: &Certificates, held: &Held| cx.has_expired(all, held);
        Ok(hosts
            .chain(custom::findings(cx, "a named certificate has expired", has_expired))
            .collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        renewal::plan(cx, findings, options)
    }
}

/// A renewal has worked only once it is loaded. In a scan, `service-files-not-loaded` says this.
pub fn not_loaded(cx: Cx, host: &Host) -> Option<Finding> {
    let (service, path) = cx.is_proof().then(|| renewal::unloaded_certificates(cx, host))?.pop()?;
    Some(Finding::new(host.subject(), format!("{service} has not loaded {path}")))
}

/// The expired certificates that this check reports. A bootstrap login alone has its own check.
pub fn to_renew<'a>(cx: Cx, host: &Host, all: &'a Certificates) -> Vec<&'a Held> {
    // The API is often down here. It only shows whether another check reports the cause.
    let cx = cx.optional();
    let mut expired = expired_in_use(cx, all).filter(|it| !all.is_custom(it)).collect_vec();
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

/// The master is of no use to clients, whatever its health probe says.
pub fn is_down(cx: Cx, master: &Host) -> bool {
    let is_vital = |held: &Held| {
        let duties =
            [Duty::ApiServing, Duty::EtcdClient, Duty::EtcdCa, Duty::EtcdMember, Duty::ClusterCa];
        held.loaded_by() == Some(Component::Api) && duties.contains(&held.duty)
    };
    master.certificates.known().is_some_and(|all| expired_in_use(cx, all).any(is_vital))
        || still_served(cx, master).is_some()
        || master.service(Component::Api).is_some_and(|api| !api.works() && api.is_outdated())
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
