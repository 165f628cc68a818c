//! Which cluster this is, and whether all sources agree on that.

use super::{ClientCa, ClusterVersion, Facts, Host, Kind, NameIndex, Node, Unknown};
use crate::formats::pki::{Certificate, Fingerprint};

impl Host {
    fn authority_fingerprints(&self) -> Option<Vec<Fingerprint>> {
        let own = self
            .authorities
            .known()
            .map(|all| all.iter().flat_map(Certificate::fingerprints).collect());
        own.or_else(|| Some(self.credential.known()?.trusts.clone())).filter(|all| !all.is_empty())
    }
}

impl Facts {
    pub fn cluster_id(&self) -> Option<&str> {
        Some(self.cx().cluster_version().ok()??.id.as_str()).filter(|id| !id.is_empty())
    }

    /// What a journal knows the cluster by. OpenShift 4 rotates its CAs, so there it is the id.
    ///
    /// It is empty if the sources have none, as with an inventory alone. It fails if a source that
    /// should have it could not be read.
    pub fn identity(&self) -> Result<Vec<Fingerprint>, Unknown> {
        if let Some(id) = self.cluster_id() {
            return Ok(vec![Fingerprint::of_cluster(id)]);
        }
        let authorities = self.authorities();
        if authorities.is_empty() {
            let api = [ClusterVersion::NEED, ClientCa::NEED].map(|need| self.cx().gaps(need));
            let masters = self.masters().filter_map(|master| master.gap(&master.authorities));
            self.cx().check(api.concat().into_iter().chain(masters).filter(|gap| gap.failed))?;
        }
        Ok(authorities)
    }

    /// The fingerprints of the cluster's CAs, the signing one first. Empty if no master and no API was read.
    pub fn authorities(&self) -> Vec<Fingerprint> {
        let of_masters = self.masters().find_map(Host::authority_fingerprints);
        of_masters.or_else(|| self.api_authorities().cloned()).unwrap_or_default()
    }

    fn api_authorities(&self) -> Option<&Vec<Fingerprint>> {
        Some(&self.cx().find::<ClientCa>(&ClientCa::object()).ok()??.authorities)
    }

    pub fn is_another_cluster_than(&self, authorities: &[Fingerprint]) -> bool {
        let identity = self.identity().unwrap_or_default();
        !identity.is_empty()
            && !authorities.is_empty()
            && !authorities.iter().any(|ca| identity.contains(ca))
    }

    /// Whether the host has a CA, and not this cluster's.
    pub fn is_foreign(&self, host: &Host) -> bool {
        host.authority_fingerprints().is_some_and(|own| self.is_another_cluster_than(&own))
    }

    /// How the API shows that it is not the cluster of the masters or of the inventory.
    pub fn api_disagreement(&self) -> Option<String> {
        let master = self.masters().find(|master| master.authority_fingerprints().is_some());
        if let Some(master) = master.filter(|_| self.cluster.is_openshift_4) {
            return Some(format!("it is OpenShift 4, and {} is not", master.subject()));
        }
        if let (Some(master), Some(authorities)) = (master, self.api_authorities()) {
            let differ = self.is_another_cluster_than(authorities);
            return differ.then(|| format!("its CA is not the one on {}", master.subject()));
        }
        let nodes = self.cx().all::<Node>().ok()?;
        nodes.clone().next()?;
        self.inventory.known()?.members("nodes").next()?;
        let index = NameIndex::new(nodes.map(Node::names));
        let shares_a_node =
            self.hosts().iter().flat_map(Host::names).any(|name| index.find(name).is_some());
        (!shares_a_node).then(|| "none of its nodes is in the inventory".to_owned())
    }
}
