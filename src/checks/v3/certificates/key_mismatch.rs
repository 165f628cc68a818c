use super::finding_about;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{CertificateSecret, Cx, Kind, Need, Unknown},
};

const SUMMARY: &str = "a certificate is paired with a key that is not its own";
const REMARK: &str = "the key does not fit";

pub struct KeyMismatch;

impl Check for KeyMismatch {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates, CertificateSecret::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let hosts = cx.certificate_holders().filter_map(|(host, all)| {
            let mismatched = all.held.iter().filter(|held| held.key_fits == Some(false));
            finding_about(host, SUMMARY, mismatched, |_| REMARK.to_owned())
        });
        let secrets = cx.seen::<CertificateSecret>().filter(|it| it.key_fits == Some(false));
        let secrets = secrets.map(|secret| {
            Finding::new(&secret.object, SUMMARY).with([Evidence::new(&secret.object, REMARK)])
        });
        Ok(hosts.chain(secrets).collect())
    }
}
