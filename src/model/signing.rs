//! Certificate signing requests, and whether one can be a node's own.

use std::{collections::BTreeSet, fmt, net::IpAddr};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Facts, Host, NODE_USER_PREFIX, NODES_GROUP, Node, ObjectRef, Role};
use crate::formats::pki::Claim;

const BOOTSTRAPPERS: [&str; 2] = [
    "system:serviceaccount:openshift-infra:node-bootstrapper",
    "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper",
];
/// On 3.x a master's `bootstrap.kubeconfig` is a copy of the admin's.
const MASTERS_BOOTSTRAPPER: &str = "system:admin";
const KEY_USAGES: [&str; 2] = ["digital signature", "key encipherment"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SigningRequests {
    /// Oldest first.
    pub all: Vec<SigningRequest>,
    /// The address of the `kubernetes` Service, which no node may have a certificate for.
    pub api_address: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SigningRequest {
    pub name: String,
    pub api_version: String,
    pub created_at: Timestamp,
    pub requestor: String,
    /// Before Kubernetes 1.18 there is none.
    pub signer: Option<String>,
    pub usages: Vec<String>,
    pub claim: Result<Claim, String>,
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Pending,
    Approved,
    Issued,
    Denied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Client,
    Serving,
}

impl Purpose {
    pub const ALL: [Self; 2] = [Self::Client, Self::Serving];

    pub fn usage(self) -> &'static str {
        match self {
            Self::Client => "client auth",
            Self::Serving => "server auth",
        }
    }

    fn signer(self) -> &'static str {
        match self {
            Self::Client => "kubernetes.io/kube-apiserver-client-kubelet",
            Self::Serving => "kubernetes.io/kubelet-serving",
        }
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Client => "client",
            Self::Serving => "serving",
        })
    }
}

impl SigningRequest {
    pub fn object(&self) -> ObjectRef {
        ObjectRef::new(&self.api_version, "certificatesigningrequest", None, &self.name)
    }

    /// The node that it says it is for.
    pub fn node(&self) -> Option<&str> {
        self.claim.as_ref().ok()?.common_names.last()?.strip_prefix(NODE_USER_PREFIX)
    }

    /// `None` unless its usages are exactly those of one of a kubelet's two certificates.
    pub fn purpose(&self) -> Option<Purpose> {
        let mut others = self.usages.iter().filter(|usage| !KEY_USAGES.contains(&usage.as_str()));
        let usage = others.next().filter(|_| others.next().is_none())?;
        Purpose::ALL.into_iter().find(|purpose| purpose.usage() == usage)
    }

    /// Made with a token that every node has, so it does not prove which node made it.
    pub fn is_from_bootstrapper(&self) -> bool {
        BOOTSTRAPPERS.contains(&self.requestor.as_str())
    }

    /// Whether it is for a kubelet, or made with a node's credentials. Others are their owners' affair.
    pub fn concerns_nodes(&self) -> bool {
        match self.signer.as_deref() {
            Some(signer) if Purpose::ALL.iter().any(|it| it.signer() == signer) => true,
            // OVN and Multus get their own client certificates with a node's login.
            Some(signer) if signer != "kubernetes.io/legacy-unknown" => {
                self.is_from_bootstrapper() && self.node().is_some()
            }
            _ => {
                self.node().is_some()
                    || self.is_from_bootstrapper()
                    || self.requestor.starts_with(NODE_USER_PREFIX)
            }
        }
    }
}

/// A node that is known otherwise than from its request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Applicant {
    pub name: String,
    pub is_master: bool,
    /// What the inventory and the host itself call it.
    pub aliases: BTreeSet<String>,
}

impl Facts {
    /// `None` unless a Node object or a listed node host has exactly this name.
    pub fn applicant(&self, name: &str) -> Option<Applicant> {
        let host = self.host_called(name).filter(|host| host.is(Role::Node));
        let node = self.cluster.node(name);
        (host.is_some() || node.is_some()).then(|| Applicant {
            name: name.to_owned(),
            is_master: host.is_some_and(|host| host.is(Role::Master))
                || node.is_some_and(Node::is_master),
            aliases: host.into_iter().flat_map(Host::names).map(str::to_lowercase).collect(),
        })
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
