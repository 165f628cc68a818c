//! The platform's Secrets that hold a certificate. Keys go no further than this file.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::{
    formats::pki::{Bundle, KeyId, Profile},
    model::{Kind, Labels, ObjectRef, Pod, Query, Resource, Scope, Service, annotation},
};

const ORIGIN_ANNOTATION: &str = "service.alpha.openshift.io/originating-service-name";
/// A renewed certificate is backdated, so its own dates do not tell which pods have loaded it.
pub const RENEWED_ANNOTATION: &str = "ocp-fix/renewed-at";
/// The only Secret of the service signer in `default` that is the platform's.
const ROUTER_METRICS: &str = "router-metrics-tls";

/// A Secret that the installer makes, and nothing renews.
pub struct InstalledSecret {
    namespace: &'static str,
    name: &'static str,
    /// The names of its entries.
    pub certificate: &'static str,
    pub key: &'static str,
    pub authority: Option<&'static str>,
    /// A label of each group of pods that loads it, in the order in which they restart.
    pods: &'static [(&'static str, &'static str)],
}

const INSTALLED: [InstalledSecret; 4] = [
    InstalledSecret {
        namespace: "kube-system",
        name: "calico-etcd-secrets",
        certificate: "etcd-cert",
        key: "etcd-key",
        authority: Some("etcd-ca"),
        pods: &[("k8s-app", "calico-node"), ("k8s-app", "calico-kube-controllers")],
    },
    InstalledSecret {
        namespace: "default",
        name: "router-certs",
        certificate: "tls.crt",
        key: "tls.key",
        authority: None,
        pods: &[("deploymentconfig", "router")],
    },
    InstalledSecret {
        namespace: "default",
        name: "registry-certificates",
        certificate: "registry.crt",
        key: "registry.key",
        authority: None,
        pods: &[("deploymentconfig", "docker-registry")],
    },
    InstalledSecret {
        namespace: "kube-service-catalog",
        name: "apiserver-ssl",
        certificate: "tls.crt",
        key: "tls.key",
        authority: None,
        pods: &[("app", "apiserver")],
    },
];

impl InstalledSecret {
    /// The pod network comes first, since the others need it.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        INSTALLED.iter()
    }

    fn of(object: &ObjectRef) -> Option<&'static Self> {
        Self::all().find(|it| it.object() == *object)
    }

    pub fn object(&self) -> ObjectRef {
        CertificateSecret::named_in(self.namespace, self.name)
    }

    pub fn pod_labels(&self) -> impl Iterator<Item = Labels> {
        self.pods.iter().map(|&(key, value)| [(key.to_owned(), value.to_owned())].into())
    }
}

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
    /// When ocp-fix last changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renewed_at: Option<Timestamp>,
}

impl CertificateSecret {
    pub fn installed(&self) -> Option<&'static InstalledSecret> {
        InstalledSecret::of(&self.object)
    }

    pub fn is_routers_or_registrys(&self) -> bool {
        self.installed().is_some_and(|it| it.namespace == "default")
    }

    /// Its Service, if ocp-fix may restart the pods behind that.
    pub fn restartable_service(&self) -> Option<ObjectRef> {
        let namespace =
            self.object.namespace.as_deref().filter(|it| Service::is_restartable(it))?;
        Some(Service::named_in(namespace, self.generated_for.as_ref()?))
    }

    /// The earliest time at which it can have had its present certificate.
    pub fn changed_at(&self) -> Option<Timestamp> {
        self.renewed_at.max(self.certificates.first().map(|leaf| leaf.not_before))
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
        let is_of_platform = match object.namespace.as_deref()? {
            "default" => object.name == ROUTER_METRICS,
            other => other.starts_with("openshift-") || other.starts_with("kube-"),
        };
        let (certificate, key, authority) = match InstalledSecret::of(&object) {
            Some(it) => (it.certificate, it.key, it.authority),
            None if is_of_platform && generated_for.is_some() => ("tls.crt", "tls.key", None),
            None => return None,
        };
        let data = secret.data?;
        let entry = |name| data.get(name).map(|bytes| bytes.0.as_slice());
        let pem = [entry(certificate)?, authority.and_then(entry).unwrap_or_default()].join(&b'\n');
        let bundle = Bundle::parse(&pem).ok()?;
        Some(Self {
            object,
            certificates: bundle.profiles().collect(),
            anchor: bundle.anchor_among([&bundle].into_iter()),
            key_fits: entry(key).and_then(|key| bundle.fits_private_key(key)),
            generated_for,
            renewed_at: annotation(&secret.metadata, RENEWED_ANNOTATION)
                .and_then(|it| it.parse().ok()),
        })
    }

    fn scopes() -> Vec<Scope> {
        let installed = InstalledSecret::all().map(|it| Scope::object(&it.object()));
        installed.chain([Scope::everything().with_fields("type=kubernetes.io/tls")]).collect()
    }

    fn references(&self) -> Vec<Query> {
        let service = self.restartable_service().map(|it| Service::query(Scope::object(&it)));
        let pods = self.installed().into_iter().flat_map(|secret| {
            let scope = |labels| Scope::namespace(secret.namespace).with_labels(&labels);
            secret.pod_labels().map(scope).map(Pod::query)
        });
        service.into_iter().chain(pods).collect()
    }
}
