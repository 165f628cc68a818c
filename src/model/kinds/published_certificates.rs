//! The certificates of OpenShift 4: those that it publishes, and those in its TLS Secrets.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde::{Deserialize, Serialize};

use crate::{
    formats::pki::{Bundle, Profile},
    model::{Gathered, Kind, ObjectRef, Resource, Scope},
};

pub const BUNDLE_KEY: &str = "ca-bundle.crt";
const BUNDLES: [&str; 4] =
    ["default-ingress-cert", "kube-apiserver-server-ca", "kubelet-serving-ca", "service-ca"];

/// A ConfigMap of `openshift-config-managed`. It holds no key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PublishedBundle {
    pub object: ObjectRef,
    pub certificates: Vec<Profile>,
}

impl PublishedBundle {
    /// It has the default router's certificate first, and then its chain.
    pub fn of_ingress() -> ObjectRef {
        Self::object(BUNDLES[0])
    }

    fn object(name: &str) -> ObjectRef {
        Self::named_in("openshift-config-managed", name)
    }
}

impl Kind for PublishedBundle {
    const RESOURCE: Resource = Resource::built_in::<ConfigMap>();
    const VIEW: Option<&str> = Some("published-bundles");
    const SUBJECT: Option<&str> = Some("published certificates");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = ConfigMap;

    fn trim(object: ObjectRef, map: ConfigMap) -> Option<Self> {
        let bundle = Bundle::parse(map.data?.get(BUNDLE_KEY)?.as_bytes()).ok()?;
        Some(Self { object, certificates: bundle.profiles().collect() })
    }

    fn scopes() -> Vec<Scope> {
        BUNDLES.map(|name| Scope::object(&Self::object(name))).into()
    }
}

/// Only `certs` reads these. Keys go no further than this file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TlsSecret {
    pub object: ObjectRef,
    /// The leaf, then its chain.
    pub certificates: Vec<Profile>,
    /// It is a copy that belongs to one revision of a static pod.
    pub is_of_revision: bool,
}

impl Kind for TlsSecret {
    const RESOURCE: Resource = Resource::built_in::<Secret>();
    const VIEW: Option<&str> = Some("tls");
    const SUBJECT: Option<&str> = Some("secrets");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::Never;

    type Raw = Secret;

    fn trim(object: ObjectRef, secret: Secret) -> Option<Self> {
        object.namespace.as_ref().filter(|name| name.starts_with("openshift-"))?;
        let bundle = Bundle::parse(&secret.data?.get("tls.crt")?.0).ok()?;
        let mut owners = secret.metadata.owner_references.iter().flatten();
        let is_of_revision = owners.any(|owner| owner.name.starts_with("revision-status-"));
        Some(Self { object, certificates: bundle.profiles().collect(), is_of_revision })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::everything().with_fields("type=kubernetes.io/tls")]
    }
}
