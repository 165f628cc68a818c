//! Certificates that have expired, expire soon, or do not match their key or CA.

mod authorities;
mod bootstrap;
mod clock;
mod custom;
mod expired;
mod expiring;
mod gate;
mod hosted;
mod key_mismatch;
mod named;
mod pods;
mod renewal;
mod replacement;
mod serving_secret;
#[cfg(test)]
mod tests;
mod wrong_ca;

use jiff::Timestamp;

pub use self::renewal::restart_etcd;
use crate::{
    engine::{Evidence, Finding, Registry},
    formats::pki::Profile,
    model::{Cx, Held, Host},
};

pub const CHECKS: Registry = &[
    ("cert-expiry-gate", &gate::ExpiryGate),
    ("cert-key-mismatch", &key_mismatch::KeyMismatch),
    ("cert-not-yet-valid", &clock::NotYetValid),
    ("cert-wrong-ca", &wrong_ca::WrongCa),
    ("cluster-certs-expired", &expired::Expired),
    ("cluster-certs-expiring", &expiring::Expiring),
    ("custom-cert-replacement", &replacement::CustomCertReplacement),
    ("hosted-cert-expiry", &hosted::HostedCertExpiry),
    ("named-cert-on-internal-name", &named::NamedOnInternalName),
    ("node-bootstrap-cert-expired", &bootstrap::BootstrapExpired),
    ("service-serving-cert-stale", &serving_secret::ServingCertStale),
];

/// The installer's warning period up to 3.10.
const WARNING_DAYS: i32 = 30;

/// A finding with a line for each certificate, or none if there are none.
fn finding_about<'a>(
    host: &Host,
    summary: &str,
    certificates: impl IntoIterator<Item = &'a Held>,
    remark: impl Fn(&Held) -> String,
) -> Option<Finding> {
    let lines = certificates.into_iter().map(|held| evidence(host, held, &remark(held)));
    Some(Finding::new(host.subject(), summary).with(lines)).filter(|it| !it.evidence.is_empty())
}

fn evidence(host: &Host, held: &Held, remark: &str) -> Evidence {
    let (duty, subject) = (held.duty.name(), &held.certificate.subject);
    Evidence::in_file(host, &held.path, format!("{duty} {subject}: {remark}"))
}

fn expiry_text(certificate: &Profile, now: Timestamp) -> String {
    let day = certificate.not_after.strftime("%F");
    match certificate.days_left(now) {
        ..=-1 => format!("expired on {day}"),
        1 => format!("expires on {day}, in 1 day"),
        days => format!("expires on {day}, in {days} days"),
    }
}

/// It has expired, expires soon, or the user has asked for its renewal.
fn is_due(cx: Cx, certificate: &Profile) -> bool {
    certificate.days_left(cx.now()) < WARNING_DAYS.into() || cx.requested().renews(certificate)
}

/// An inventory variable that the installer passes through `int`.
fn days_from(cx: Cx, variable: &str) -> Option<u32> {
    cx.cluster_variable(variable)?.to_string().trim_matches('"').parse().ok()
}
