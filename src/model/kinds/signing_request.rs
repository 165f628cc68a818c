//! The CertificateSigningRequests that concern nodes.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::api::certificates::v1::{
    CertificateSigningRequest, CertificateSigningRequestSpec, CertificateSigningRequestStatus,
};
use serde::{Deserialize, Serialize};

use crate::{
    formats::pki::{Claim, NODE_USER_PREFIX},
    model::{
        Cx, Gathered, Kind, ObjectRef, Query, RawObject, Resource, Scope, Service, Unknown,
        created_at,
    },
};

pub const BOOTSTRAPPERS: [&str; 2] = [
    "system:serviceaccount:openshift-infra:node-bootstrapper",
    "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper",
];
const KEY_USAGES: [&str; 2] = ["digital signature", "key encipherment"];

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

    pub fn signer(self) -> &'static str {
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
        Self::named(&self.name).in_version(&self.api_version)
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

    /// Whether it is for a kubelet, or made with a node's credentials.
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

impl<'a> Cx<'a> {
    /// Those that were read, the oldest first.
    pub fn signing_requests(self) -> Vec<&'a SigningRequest> {
        self.seen::<SigningRequest>().sorted_by_key(|request| request.created_at).collect()
    }

    /// The address of the `kubernetes` Service, which no node may have a certificate for.
    pub fn api_address(self) -> Result<Option<&'a str>, Unknown> {
        Ok(self.find::<Service>(&Service::of_the_api())?.and_then(|it| it.cluster_ip.as_deref()))
    }
}

impl Kind for SigningRequest {
    const RESOURCE: Resource = Resource::built_in::<CertificateSigningRequest>().or_beta();
    const SUBJECT: Option<&str> = Some("signing requests");
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<CertificateSigningRequestSpec, CertificateSigningRequestStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, status) = (raw.spec.unwrap_or_default(), raw.status.unwrap_or_default());
        let request = Self {
            name: object.name,
            api_version: object.api_version,
            created_at: created_at(&raw.metadata),
            requestor: spec.username.unwrap_or_default(),
            signer: Some(spec.signer_name).filter(|name| !name.is_empty()),
            usages: spec.usages.unwrap_or_default(),
            claim: Claim::parse(&spec.request.0).map_err(|fault| fault.to_string()),
            decision: match (&status.conditions.unwrap_or_default()[..], status.certificate) {
                ([], _) => Decision::Pending,
                (all, _) if all.iter().any(|it| it.type_ != "Approved") => Decision::Denied,
                (_, Some(_)) => Decision::Issued,
                (_, None) => Decision::Approved,
            },
        };
        request.concerns_nodes().then_some(request)
    }

    fn references(&self) -> Vec<Query> {
        let api = Service::query(Scope::object(&Service::of_the_api()));
        Vec::from_iter((self.decision == Decision::Pending).then_some(api))
    }
}
