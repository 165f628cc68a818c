use itertools::Itertools;

use super::finding_about;
use crate::{
    engine::{Check, Finding},
    formats::pki::KeyId,
    model::{Certificates, Duty, Facts, Held, Need},
};

pub struct WrongCa;

impl Check for WrongCa {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let trust = Trust::of(facts);
        let findings = facts.certificate_holders().filter_map(|(host, all)| {
            let bootstrap = all.bootstrap.as_ref().map(|login| &login.path);
            let strays = all.held.iter().filter(|held| Some(&held.path) != bootstrap);
            let summary = "it has certificates from a CA that their other side does not trust";
            finding_about(host, summary, strays.filter(|it| trust.rejects(all, it)), remark)
        });
        findings.collect()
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
    /// Their client certificates log in.
    clients: Vec<&'a Held>,
    /// Their serving certificates are believed.
    servers: Vec<&'a Held>,
}

impl<'a> Trust<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let authorities = |third: Option<Duty>| {
            let all = facts.masters_certificates().filter(|held| {
                matches!(held.duty, Duty::ClusterCa | Duty::ApiClientCa)
                    || (Some(held.duty) == third && !held.embedded)
            });
            all.unique_by(|held| &held.certificate.key_id).collect()
        };
        Self { clients: authorities(None), servers: authorities(Some(Duty::Trusted)) }
    }

    /// False where nothing is known of the other side.
    pub fn rejects(&self, all: &Certificates, held: &Held) -> bool {
        let on_host = |duty| all.of(duty).collect_vec();
        let is_stray = |authorities: &[&Held]| is_stray(all, held, authorities);
        match held.duty {
            Duty::MasterClient | Duty::NodeClient | Duty::RotatedClient | Duty::Bootstrap => {
                is_stray(&self.clients)
            }
            Duty::ApiServing | Duty::NodeServing | Duty::RotatedServing => is_stray(&self.servers),
            Duty::FrontProxyClient => is_stray(&on_host(Duty::FrontProxyCa)),
            Duty::EtcdMember => is_stray(&on_host(Duty::EtcdCa)),
            Duty::Trusted if held.embedded && !self.servers.is_empty() => {
                let mut bundle = all.of(Duty::Trusted).filter(|it| it.path == held.path);
                !bundle.any(|ca| has_key(self.servers.iter().copied(), &ca.certificate.key_id))
            }
            _ => false,
        }
    }
}

fn is_stray(all: &Certificates, leaf: &Held, authorities: &[&Held]) -> bool {
    let is_vouched_for = match &leaf.anchor {
        Some(anchor) => has_key(authorities.iter().copied(), anchor),
        // The signature could be tried only against the CAs on its own host.
        None => authorities.iter().any(|ca| {
            let local = all.held.iter().filter(|held| held.duty.is_authority());
            ca.certificate.subject == leaf.certificate.issuer
                && !has_key(local, &ca.certificate.key_id)
        }),
    };
    !authorities.is_empty() && !is_vouched_for
}

fn has_key<'a>(mut certificates: impl Iterator<Item = &'a Held>, key: &KeyId) -> bool {
    certificates.any(|held| held.certificate.key_id == *key)
}
