use jiff::Timestamp;

use super::{WARNING_DAYS, expired::to_renew, expiry_text, finding_about};
use crate::{
    engine::{Check, Finding},
    formats::pki::{DAY, Profile},
    model::{Cx, Held, Need, Unknown},
};

/// A kubelet asks for its next certificate with a tenth of the lifetime left, at the latest.
const ROTATION_DIVISOR: i32 = 10;

pub struct Expiring;

impl Check for Expiring {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let now = cx.now();
        // On a host with expired certificates, their fix also renews those that expire soon.
        let hosts = cx.certificate_holders();
        let hosts = hosts.filter(|(host, all)| to_renew(cx, host, all).is_empty());
        let findings = hosts.filter_map(|(host, all)| {
            let soon = all.held.iter().filter(|held| {
                ends_soon(held, now) && !cx.has_expired(all, held) && all.is_in_use(held)
            });
            let summary = match soon.clone().all(|held| held.duty.is_rotated()) {
                true => "its kubelet should have rotated its certificates by now".to_owned(),
                false => format!("certificates in use expire within {WARNING_DAYS} days"),
            };
            finding_about(host, &summary, soon, |held| expiry_text(&held.certificate, now))
        });
        Ok(findings.collect())
    }
}

/// Also true if it has expired.
pub fn ends_soon(held: &Held, now: Timestamp) -> bool {
    let Profile { not_before, not_after, .. } = held.certificate;
    let left = not_after.duration_since(now);
    let is_overdue = left < not_after.duration_since(not_before) / ROTATION_DIVISOR;
    left < DAY * WARNING_DAYS && (is_overdue || !held.duty.is_rotated())
}
