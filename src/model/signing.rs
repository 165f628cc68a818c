//! Whether a certificate signing request can be a node's own.

use std::{collections::BTreeSet, net::IpAddr};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{
    BOOTSTRAPPERS, Cx, Host, Machine, NODE_USER_PREFIX, NODES_GROUP, Node, Purpose, Role,
    SigningRequest, Unknown,
};

/// On 3.x a master's `bootstrap.kubeconfig` is a copy of the admin's.
const MASTERS_BOOTSTRAPPER: &str = "system:admin";

/// A node as the API or the inventory knows it, and not as its request describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Applicant {
    pub name: String,
    pub is_master: bool,
    /// What the inventory and the host itself call it.
    pub aliases: BTreeSet<String>,
    /// The addresses of its Machine. If there is one, nothing else vouches for a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_addresses: Option<Vec<String>>,
}

impl Cx<'_> {
    /// `None` unless a Node object or a listed node host has exactly this name.
    pub fn applicant(self, name: &str) -> Result<Option<Applicant>, Unknown> {
        let host = self.host_called(name).filter(|host| host.is(Role::Node));
        let node = self.get::<Node>(name)?;
        Ok((host.is_some() || node.is_some()).then(|| Applicant {
            name: name.to_owned(),
            is_master: host.is_some_and(|host| host.is(Role::Master))
                || node.is_some_and(Node::is_master),
            aliases: host.into_iter().flat_map(Host::names).map(str::to_lowercase).collect(),
            machine_addresses: (self.seen::<Machine>())
                .find(|machine| machine.node.as_deref() == Some(name))
                .map(|machine| machine.addresses.clone()),
        }))
    }
}

impl Applicant {
    pub fn user(&self) -> String {
        format!("{NODE_USER_PREFIX}{}", self.name)
    }

    pub fn requestors(&self, purpose: Purpose) -> Vec<String> {
        let bootstrappers = BOOTSTRAPPERS.into_iter();
        let others = bootstrappers.chain(self.is_master.then_some(MASTERS_BOOTSTRAPPER));
        let others = others.filter(|_| purpose == Purpose::Client).map(str::to_owned);
        std::iter::once(self.user()).chain(others).collect()
    }

    /// The error says why the request is not this node's own.
    pub fn vet<'a>(
        &self,
        request: &SigningRequest,
        nodes: impl Iterator<Item = &'a Node> + Clone,
        api_address: Option<&str>,
    ) -> Result<Purpose> {
        let claim = request.claim.as_ref().map_err(|fault| anyhow!("{fault}"))?;
        ensure!(
            claim.common_names == [self.user()] && claim.groups == [NODES_GROUP],
            "its subject is not that of a node alone"
        );
        let purpose = request.purpose().context("its usages are not a kubelet's")?;
        ensure!(
            request.signer.as_ref().is_none_or(|signer| signer == purpose.signer()),
            "its signer is not that of a kubelet's {purpose} certificate"
        );
        ensure!(
            self.requestors(purpose).contains(&request.requestor),
            "its requestor may not ask for this node's {purpose} certificate"
        );
        if purpose == Purpose::Client {
            ensure!(claim.names.is_empty(), "it asks for host names in a client certificate");
            return Ok(purpose);
        }
        ensure!(!claim.names.is_empty(), "it asks for a serving certificate without a name");
        for name in &claim.names {
            let has_name = |node: &&Node| node.names().any(|it| it.eq_ignore_ascii_case(name));
            let (own, others): (Vec<_>, Vec<_>) =
                nodes.clone().filter(has_name).partition(|node| node.name == self.name);
            // A kubelet writes its Node's addresses itself, so being listed there is not enough.
            let is_taken = !others.is_empty() || is_of_a_service(name) || api_address == Some(name);
            ensure!(!is_taken, "it asks for a name of another node or of a service");
            if let Some(addresses) = &self.machine_addresses {
                let is_own = addresses.contains(&name.trim_end_matches('.').to_lowercase());
                ensure!(is_own, "it asks for a name that the node's Machine does not have");
                continue;
            }
            // Only kubelets of 3.x list their bridges and tunnels, and they name no signer.
            let is_interface = request.signer.is_none() && is_local_address(name);
            ensure!(
                !own.is_empty() || self.aliases.contains(name) || is_interface,
                "it asks for a name that the node is not known by"
            );
        }
        Ok(purpose)
    }
}

fn is_of_a_service(name: &str) -> bool {
    let is_api = ["kubernetes", "openshift"].iter().any(|api| {
        name.strip_prefix(api).is_some_and(|rest| rest.is_empty() || rest == ".default")
    });
    is_api || name.contains('*') || name.ends_with(".svc") || name.contains(".svc.")
}

fn is_local_address(name: &str) -> bool {
    match name.parse() {
        Ok(IpAddr::V4(address)) => address.is_private() || address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unique_local() || address.is_unicast_link_local(),
        Err(_) => false,
    }
}
