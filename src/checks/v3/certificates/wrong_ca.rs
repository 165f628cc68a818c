use itertools::Itertools;

use super::finding_about;
use crate::{
    engine::{Check, Finding},
    formats::pki::KeyId,
    model::{Certificates, Cx, Duty, Held, Need, Unknown},
};

pub struct WrongCa;

impl Check for WrongCa {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let trust = Trust::of(cx);
        let findings = cx.certificate_holders().filter_map(|(host, all)| {
            let bootstrap = all.bootstrap.as_ref().map(|login| &login.path);
            let others = all.held.iter().filter(|held| Some(&held.path) != bootstrap);
            let summary =
                "it has certificates from a CA that the other end of the connection does not trust";
            finding_about(host, summary, others.filter(|it| trust.rejects(all, it)), remark)
        });
        Ok(findings.collect())
    }
}

pub fn remark(held: &Held) -> String {
    match held.duty {
        Duty::Trusted => "the kubeconfig trusts none of the cluster's CAs".to_owned(),
        _ => format!("issued by {}", held.certificate.issuer),
    }
}

/// The cluster's CAs, as its masters have them.
pub struct Trust<'a> {
    /// The API accepts the client certificates that these have signed.
    clients: Vec<&'a Held>,
    /// Clients accept the serving certificates that these have signed.
    servers: Vec<&'a Held>,
}

impl<'a> Trust<'a> {
    pub fn of(cx: Cx<'a>) -> Self {
        let authorities = |third: Option<Duty>| {
            let all = cx.masters_certificates().filter(|held| {
                matches!(held.duty, Duty::ClusterCa | Duty::ApiClientCa)
                    || (Some(held.duty) == third && !held.embedded)
            });
            all.unique_by(|held| &held.certificate.key_id).collect()
        };
        Self { clients: authorities(None), servers: authorities(Some(Duty::Trusted)) }
    }

    /// False if the CAs of the other end are not known.
    pub fn rejects(&self, all: &Certificates, held: &Held) -> bool {
        let on_host = |duty| all.of(duty).collect_vec();
        let is_untrusted = |authorities: &[&Held]| is_untrusted(all, held, authorities);
        match held.duty {
            Duty::MasterClient | Duty::NodeClient | Duty::RotatedClient | Duty::Bootstrap => {
                is_untrusted(&self.clients)
            }
            Duty::ApiServing | Duty::NodeServing | Duty::RotatedServing => {
                is_untrusted(&self.servers)
            }
            Duty::FrontProxyClient => is_untrusted(&on_host(Duty::FrontProxyCa)),
            Duty::EtcdMember => is_untrusted(&on_host(Duty::EtcdCa)),
            Duty::Trusted if held.embedded && !self.servers.is_empty() => {
                let mut bundle = all.of(Duty::Trusted).filter(|it| it.path == held.path);
                !bundle.any(|ca| has_key(self.servers.iter().copied(), &ca.certificate.key_id))
            }
            _ => false,
        }
    }
}

fn is_untrusted(all: &Certificates, leaf: &Held, authorities: &[&Held]) -> bool {
    let is_trusted = match &leaf.anchor {
        Some(anchor) => has_key(authorities.iter().copied(), anchor),
        // The signature could be checked only against the CAs on its own host.
        None => authorities.iter().any(|ca| {
            let local = all.held.iter().filter(|held| held.duty.is_authority());
            ca.certificate.subject == leaf.certificate.issuer
                && !has_key(local, &ca.certificate.key_id)
        }),
    };
    !authorities.is_empty() && !is_trusted
}

fn has_key<'a>(mut certificates: impl Iterator<Item = &'a Held>, key: &KeyId) -> bool {
    certificates.any(|held| held.certificate.key_id == *key)
}
