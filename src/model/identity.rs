//! Which cluster this is, and whether all sources agree on that.

use super::{Facts, Host, NameIndex};
use crate::formats::pki::Fingerprint;

impl Host {
    fn authority_fingerprints(&self) -> Option<Vec<Fingerprint>> {
        let own = self
            .authorities
            .known()
            .map(|all| all.iter().map(|ca| ca.fingerprint.clone()).collect());
        own.or_else(|| Some(self.credential.known()?.trusts.clone())).filter(|all| !all.is_empty())
    }
}

impl Facts {
    /// What a journal knows the cluster by. OpenShift 4 rotates its CAs, so there it is the id.
    pub fn identity(&self) -> Vec<Fingerprint> {
        self.cluster_id().map_or_else(|| self.authorities(), |id| vec![Fingerprint::of_cluster(id)])
    }

    /// The cluster's CAs, the signing one first. Empty if no master and no API was read.
    pub fn authorities(&self) -> Vec<Fingerprint> {
        let of_masters = self.masters().find_map(Host::authority_fingerprints);
        of_masters.or_else(|| self.cluster.authorities.known().cloned()).unwrap_or_default()
    }

    pub fn is_another_cluster_than(&self, authorities: &[Fingerprint]) -> bool {
        let identity = self.identity();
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
        if let Some(master) = master.filter(|_| self.platform().is_some()) {
            return Some(format!("it is OpenShift 4, and {} is not", master.subject()));
        }
        if let (Some(master), Some(authorities)) = (master, self.cluster.authorities.known()) {
            let differ = self.is_another_cluster_than(authorities);
            return differ.then(|| format!("its CA is not the one on {}", master.subject()));
        }
        let nodes = self.cluster.nodes.known().filter(|nodes| !nodes.is_empty())?;
        self.inventory.known()?.members("nodes").next()?;
        let index = NameIndex::new(nodes.values().map(|node| node.names()));
        let shares_a_node =
            self.hosts().iter().flat_map(Host::names).any(|name| index.find(name).is_some());
        (!shares_a_node).then(|| "none of its nodes is in the inventory".to_owned())
    }
}
