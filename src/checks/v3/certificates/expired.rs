use itertools::Itertools;

use super::{bootstrap, evidence, finding_about, its_end, renewal};
use crate::{
    checks::shared::REQUEST_GRACE_MINUTES,
    engine::{Check, Finding, PlanOptions},
    model::{Certificates, Decision, Duty, Facts, Held, Host, Need, Purpose, Role},
    plan::Plan,
};

pub struct Expired;

impl Check for Expired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Nodes,
            Need::MasterConfigs,
            Need::BootstrapTokens,
            Need::SigningRequests,
            Need::Variable(renewal::MASTER_DAYS),
            Need::Variable(renewal::NODE_DAYS),
        ]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let hosts = facts.certificate_holders().filter_map(|(host, all)| {
            let expired = lapsed(facts, host, all);
            let remark = |held: &Held| its_end(&held.certificate, facts.collected_at);
            finding_about(host, summary(&expired), expired, remark)
        });
        hosts.chain(named(facts)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let hosts = findings.iter().filter_map(|finding| facts.host_called(&finding.subject));
        renewal::plan(facts, &hosts.collect_vec(), options)
    }
}

/// The expired certificates that are this check's. A bootstrap login alone is another's.
pub fn lapsed<'a>(facts: &Facts, host: &Host, all: &'a Certificates) -> Vec<&'a Held> {
    let mut expired = expired_in_use(facts, all).filter(|it| it.duty != Duty::Named).collect_vec();
    let has = |duty| expired.iter().any(|held| held.duty == duty);
    // While the API works, what keeps a kubelet from rotating is the cause, and has its own check.
    if !expired.is_empty() && !facts.masters().any(|master| is_down(facts, master)) {
        let is_locked_out = has(Duty::RotatedClient)
            && (awaits_approval(facts, host, Purpose::Client)
                || (!host.is(Role::Master) && bootstrap::fault(facts, all).is_some()));
        if is_locked_out {
            expired.retain(|held| !held.duty.is_rotated());
        } else if has(Duty::RotatedServing) && awaits_approval(facts, host, Purpose::Serving) {
            expired.retain(|held| held.duty != Duty::RotatedServing);
        }
    }
    if expired.iter().all(|held| held.duty == Duty::Bootstrap) { Vec::new() } else { expired }
}

fn awaits_approval(facts: &Facts, host: &Host, purpose: Purpose) -> bool {
    let requests = facts.cluster.signing_requests.known();
    requests.zip(facts.applicant(host.subject())).is_some_and(|(requests, applicant)| {
        let (nodes, api) = (facts.cluster.all_nodes(), requests.api_address.as_deref());
        let mut own = requests.all.iter().filter(|request| request.node() == Some(host.subject()));
        own.any(|request| {
            request.decision == Decision::Pending
                && facts.has_lasted(request.created_at, REQUEST_GRACE_MINUTES)
                && applicant.vet(request, nodes.clone(), api).is_ok_and(|asked| asked == purpose)
        })
    })
}

pub fn expired_in_use<'a>(facts: &Facts, all: &'a Certificates) -> impl Iterator<Item = &'a Held> {
    all.held.iter().filter(|held| facts.has_expired(all, held) && all.is_in_use(held))
}

/// No client accepts this master, whatever its health probe says.
pub fn is_down(facts: &Facts, master: &Host) -> bool {
    let serves_expired = |all| expired_in_use(facts, all).any(|it| it.duty == Duty::ApiServing);
    master.certificates.known().is_some_and(serves_expired)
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

/// Under their own subject, so that the masters can be fixed without them.
fn named(facts: &Facts) -> impl Iterator<Item = Finding> {
    let expired = facts.certificate_holders().flat_map(|(host, all)| {
        let named = all.of(Duty::Named).filter(|held| facts.has_expired(all, held));
        named.map(move |held| {
            (&held.path, evidence(host, held, &its_end(&held.certificate, facts.collected_at)))
        })
    });
    let by_path = expired.into_group_map().into_iter().sorted_by_key(|(path, _)| *path);
    by_path.map(|(path, evidence)| {
        Finding::new(path, "a named certificate has expired").with(evidence).advising(
            "Get a new one from its issuer, put it on every master, and restart each API in turn.",
        )
    })
}
