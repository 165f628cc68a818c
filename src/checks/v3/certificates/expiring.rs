use super::{
    WARNING_DAYS, custom,
    expired::{not_loaded, to_renew},
    expiry_text, finding_about, is_due, renewal,
};
use crate::{
    engine::{Check, Finding, PlanOptions},
    formats::pki::Profile,
    model::{Certificates, Cx, Held, Need, Unknown},
    plan::Plan,
};

/// A kubelet asks for its next certificate with a tenth of the lifetime left, at the latest.
const ROTATION_DIVISOR: i32 = 10;

pub struct Expiring;

impl Check for Expiring {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        renewal::USES
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let ends_soon = |all: &Certificates, held: &Held| {
            is_due_on_host(cx, held) && !cx.has_expired(all, held) && all.is_in_use(held)
        };
        // On a host with expired certificates, their fix also renews those that expire soon.
        let hosts = cx.certificate_holders();
        let hosts = hosts.filter(|(host, all)| to_renew(cx, host, all).is_empty());
        let findings = hosts.filter_map(|(host, all)| {
            let soon = all.held.iter().filter(|held| ends_soon(all, held) && !all.is_custom(held));
            let summary = if soon.clone().any(|held| cx.requested().renews(&held.certificate)) {
                "the renewal of its certificates was asked for".to_owned()
            } else if soon.clone().all(|held| held.duty.is_rotated()) {
                "its kubelet should have rotated its certificates by now".to_owned()
            } else {
                format!("certificates in use expire within {WARNING_DAYS} days")
            };
            finding_about(host, &summary, soon, |held| expiry_text(&held.certificate, cx.now()))
                .or_else(|| not_loaded(cx, host))
        });
        let summary = format!("a named certificate expires within {WARNING_DAYS} days");
        Ok(findings.chain(custom::findings(cx, &summary, ends_soon)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        renewal::plan(cx, findings, options)
    }
}

/// As [`is_due`], except that a kubelet gets the time to rotate its own.
pub fn is_due_on_host(cx: Cx, held: &Held) -> bool {
    let Profile { not_before, not_after, .. } = held.certificate;
    let is_overdue = not_after.duration_since(cx.now())
        < not_after.duration_since(not_before) / ROTATION_DIVISOR;
    cx.requested().renews(&held.certificate)
        || (is_due(cx, &held.certificate) && (is_overdue || !held.duty.is_rotated()))
}
