//! The certificate check with which the upgrade playbooks of 3.11 begin.

use itertools::Itertools;

use super::{days_from, finding_about, its_end};
use crate::{
    checks::{Check, Evidence, Finding},
    facts::{Certificates, Duty, Facts, Held, Host, Need},
    inventory::Variable,
    pki::Profile,
    release::Release,
};

const WINDOW: &str = "openshift_certificate_expiry_warning_days";
const SWITCH: &str = "openshift_certificate_expiry_fail_on_warn";
const DEFAULT_WINDOW: u32 = 183;
const GATED_RELEASE: Release = Release::new(3, 11);
/// The installer looks at these by name, whether or not anything uses them.
const LEFTOVERS: [&str; 3] = [
    "/etc/origin/master/openshift-node.kubeconfig",
    "/etc/origin/master/openshift-registry.kubeconfig",
    "/etc/origin/master/openshift-router.kubeconfig",
];

pub struct ExpiryGate;

impl Check for ExpiryGate {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::CertificateSecrets, Need::Variable(WINDOW), Need::Variable(SWITCH)]
    }

    fn judges(&self, facts: &Facts, _host: &Host) -> bool {
        facts.upgrade_to == Some(GATED_RELEASE)
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let switch = facts.cluster_definition(SWITCH).filter(|it| it.as_str() != Some(""));
        let is_off = switch.and_then(Variable::as_bool) == Some(false);
        if is_off || facts.upgrade_to != Some(GATED_RELEASE) {
            return Vec::new();
        }
        let (now, window) =
            (facts.collected_at, days_from(facts, WINDOW).unwrap_or(DEFAULT_WINDOW));
        let trips = |certificate: &Profile| certificate.days_left(now) < window.into();
        let summary = format!("the upgrade stops at certificates with under {window} days left");

        let hosts = facts.certificate_holders().filter_map(|(host, all)| {
            let tripping = inspected(all).filter(|held| trips(&held.certificate));
            finding_about(host, &summary, tripping, |held| its_end(&held.certificate, now))
        });
        let secrets = facts.certificate_secrets().iter().filter(|it| it.is_hosted());
        let secrets = secrets.filter_map(|secret| {
            let leaf = secret.certificates.first().filter(|leaf| trips(leaf))?;
            let evidence = Evidence::new(&secret.object, its_end(leaf, now));
            Some(Finding::new(&secret.object, &summary).with([evidence]))
        });
        let setting = facts.cluster_definition(WINDOW).map(Evidence::from);
        let findings = hosts.chain(secrets).map(|finding| {
            let finding = finding.with(setting.clone()).advising(format!(
                "Redeploy them or, if they will outlast the upgrade, set {WINDOW} below their days left."
            ));
            // The inventory may have turned the gate off.
            if facts.inventory.known().is_some() { finding } else { finding.suspected() }
        });
        findings.collect()
    }
}

/// The installer reads only the first certificate of a file, and not every file.
fn inspected(all: &Certificates) -> impl Iterator<Item = &Held> {
    all.held.iter().unique_by(|held| &held.path).filter(|held| match held.duty {
        Duty::Bootstrap | Duty::RotatedServing | Duty::Trusted | Duty::Chain => false,
        Duty::Spare => LEFTOVERS.contains(&held.path.as_str()),
        _ => true,
    })
}
