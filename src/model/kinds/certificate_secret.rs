//! The platform's Secrets that hold a serving certificate. Keys go no further than this file.

use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::{
    formats::pki::{Bundle, KeyId, Profile},
    model::{Kind, ObjectRef, Query, Resource, Scope, Service, annotation},
};

const ORIGIN_ANNOTATION: &str = "service.alpha.openshift.io/originating-service-name";
/// The installer's own Secrets in `default`, each with the stem of its keys.
const HOSTED: [(&str, &str); 2] = [("router-certs", "tls"), ("registry-certificates", "registry")];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CertificateSecret {
    pub object: ObjectRef,
    /// The leaf, then its chain.
    pub certificates: Vec<Profile>,
    /// The certificate of the chain that signed the leaf.
    pub anchor: Option<KeyId>,
    pub key_fits: Option<bool>,
    /// The Service for which the service signer made it.
    pub generated_for: Option<String>,
}

impl CertificateSecret {
    /// The router's or the registry's.
    pub fn is_hosted(&self) -> bool {
        self.object.namespace.as_deref() == Some("default")
    }

    /// Its Service, if ocp-fix may restart the pods behind that.
    pub fn restartable_service(&self) -> Option<ObjectRef> {
        let namespace =
            self.object.namespace.as_deref().filter(|it| Service::is_restartable(it))?;
        Some(Service::named_in(namespace, self.generated_for.as_ref()?))
    }
}

/// OpenShift 4 renews its certificates itself, so its Secrets are not read.
impl Kind for CertificateSecret {
    const RESOURCE: Resource = Resource::built_in::<Secret>();
    const VIEW: Option<&str> = Some("certificates");
    const SUBJECT: Option<&str> = Some("secrets");
    const MAJOR: Option<u16> = Some(3);

    type Raw = Secret;

    fn trim(object: ObjectRef, secret: Secret) -> Option<Self> {
        let generated_for = annotation(&secret.metadata, ORIGIN_ANNOTATION).map(str::to_owned);
        let stem = match object.namespace.as_deref()? {
            "default" => HOSTED.iter().find(|(name, _)| *name == object.name)?.1,
            other if other.starts_with("openshift-") || other.starts_with("kube-") => {
                generated_for.is_some().then_some("tls")?
            }
            _ => return None,
        };
        let data = secret.data?;
        let entry = |extension| data.get(&format!("{stem}.{extension}")).map(|bytes| &bytes.0);
        let bundle = Bundle::parse(entry("crt")?).ok()?;
        Some(Self {
            object,
            certificates: bundle.profiles().collect(),
            anchor: bundle.anchor_among([&bundle].into_iter()),
            key_fits: entry("key").and_then(|key| bundle.fits_private_key(key)),
            generated_for,
        })
    }

    fn scopes() -> Vec<Scope> {
        let hosted = HOSTED.map(|(name, _)| Scope::object(&Self::named_in("default", name)));
        hosted
            .into_iter()
            .chain([Scope::everything().with_fields("type=kubernetes.io/tls")])
            .collect()
    }

    fn references(&self) -> Vec<Query> {
        Vec::from_iter(self.restartable_service().map(|it| Service::query(Scope::object(&it))))
    }
}
