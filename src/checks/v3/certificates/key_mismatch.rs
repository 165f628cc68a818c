use super::finding_about;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Facts, Need},
};

const SUMMARY: &str = "a certificate is paired with a key that is not its own";
const REMARK: &str = "the key does not fit";

pub struct KeyMismatch;

impl Check for KeyMismatch {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::CertificateSecrets]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let hosts = facts.certificate_holders().filter_map(|(host, all)| {
            let mismatched = all.held.iter().filter(|held| held.key_fits == Some(false));
            finding_about(host, SUMMARY, mismatched, |_| REMARK.to_owned())
        });
        let secrets = facts.certificate_secrets().iter().filter(|it| it.key_fits == Some(false));
        let secrets = secrets.map(|secret| {
            Finding::new(&secret.object, SUMMARY).with([Evidence::new(&secret.object, REMARK)])
        });
        hosts.chain(secrets).collect()
    }
}
