//! The router's and the registry's certificates.

use super::{WARNING_DAYS, its_end};
use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{Facts, Need},
};

pub struct HostedCertExpiry;

impl Check for HostedCertExpiry {
    fn needs(&self) -> &'static [Need] {
        &[Need::CertificateSecrets]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let secrets = facts.certificate_secrets().iter();
        let secrets = secrets.filter(|it| it.is_hosted() && it.generated_for.is_none());
        let findings = secrets.filter_map(|secret| {
            let leaf = secret.certificates.first()?;
            let finding = match leaf.days_left(facts.collected_at) {
                ..0 => Finding::new(&secret.object, "its certificate has expired"),
                days if days < WARNING_DAYS.into() => {
                    let summary = format!("its certificate expires within {WARNING_DAYS} days");
                    Finding::new(&secret.object, summary).at_most(Severity::Warning)
                }
                _ => return None,
            };
            let line = format!("{}: {}", leaf.subject, its_end(leaf, facts.collected_at));
            Some(finding.with([Evidence::new(&secret.object, line)]))
        });
        findings.collect()
    }
}
