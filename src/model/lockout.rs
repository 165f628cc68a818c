//! Which nodes the NodeRestriction admission plugin rejects.

use super::{Cx, Host, NODE_UNITS, NodeRestriction, Release};
pub use crate::formats::pki::NODE_USER_PREFIX;

pub const NODES_GROUP: &str = "system:nodes";
const FIRST_RESTRICTING_RELEASE: Release = Release::new(3, 7);

/// What NodeRestriction does with a node.
#[derive(Debug, PartialEq)]
pub enum Standing {
    Admitted,
    Rejected(String),
    Unreadable(String),
}

impl Host {
    /// The node name in the client certificate, if it is a node's certificate.
    pub fn certified_name(&self) -> Option<&str> {
        self.credential.known()?.certificate.as_ref()?.node_name()
    }

    /// Whether a certified name differs from the node's name only by its capitals.
    pub fn is_miscased_as(&self, certified: &str) -> bool {
        certified != self.subject() && certified.to_lowercase() == self.subject()
    }

    pub fn standing(&self) -> Standing {
        if let Some(gap) = self.gap(&self.credential) {
            return Standing::Unreadable(gap.reason);
        }
        // Without `nodeName` a cloud provider may choose the name, so only its case can be judged.
        let is_named = self.node_config.known().is_some_and(|config| config.node_name.is_some());
        match self.certified_name() {
            Some(name) if self.is_miscased_as(name) || (is_named && name != self.subject()) => {
                Standing::Rejected(format!("its certificate says {NODE_USER_PREFIX}{name}"))
            }
            _ if self.may_run_with_miscased_spare() => Standing::Rejected(
                "its node service has not been restarted since node-config.yaml changed".to_owned(),
            ),
            _ => Standing::Admitted,
        }
    }

    fn may_run_with_miscased_spare(&self) -> bool {
        let started = self
            .unit_among(&NODE_UNITS)
            .filter(|(_, unit)| unit.running)
            .and_then(|(_, unit)| unit.started_at);
        let modified = self.node_config.known().and_then(|config| config.modified_at);
        let mut spares = self
            .spare_credentials
            .iter()
            .filter_map(|spare| spare.certificate.as_ref()?.node_name());
        started.zip(modified).is_some_and(|(started, modified)| started < modified)
            && spares.any(|name| self.is_miscased_as(name))
    }
}

impl Cx<'_> {
    pub fn has_node_restriction(self) -> bool {
        self.release().is_some_and(|release| release >= FIRST_RESTRICTING_RELEASE)
    }

    /// Whether this master enforces the plugin, as far as is known.
    pub fn restricts_nodes(self, master: &Host) -> bool {
        let setting = master.master_config.known().map(|config| &config.node_restriction);
        let is_off = matches!(
            setting,
            Some(NodeRestriction::Disabled { .. } | NodeRestriction::LeftOutOfOrder { .. })
        );
        self.has_node_restriction() && !is_off
    }
}
