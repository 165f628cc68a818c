//! The router's and the registry's certificates.

use super::{WARNING_DAYS, expiry_text};
use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{CertificateSecret, Cx, Kind, Need, Unknown},
};

pub struct HostedCertExpiry;

impl Check for HostedCertExpiry {
    fn needs(&self) -> &'static [Need] {
        &[CertificateSecret::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let secrets = cx.seen::<CertificateSecret>();
        let secrets = secrets.filter(|it| it.is_hosted() && it.generated_for.is_none());
        let findings = secrets.filter_map(|secret| {
            let leaf = secret.certificates.first()?;
            let finding = match leaf.days_left(cx.now()) {
                ..0 => Finding::new(&secret.object, "its certificate has expired"),
                days if days < WARNING_DAYS.into() => {
                    let summary = format!("its certificate expires within {WARNING_DAYS} days");
                    Finding::new(&secret.object, summary).at_most(Severity::Warning)
                }
                _ => return None,
            };
            let line = format!("{}: {}", leaf.subject, expiry_text(leaf, cx.now()));
            Some(finding.with([Evidence::new(&secret.object, line)]))
        });
        Ok(findings.collect())
    }
}
