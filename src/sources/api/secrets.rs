//! The platform's certificates in the API. Keys and tokens go no further than this file.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    access::{Api, ApiError},
    formats::pki::Bundle,
    model::{
        BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, CertificateSecret, Labels, ObjectRef, SecretUsers,
        format_labels,
    },
    sources::api::object::{Metadata, Object, Pod},
};

const ORIGIN_ANNOTATION: &str = "service.alpha.openshift.io/originating-service-name";
const REQUEST_ANNOTATION: &str = "service.alpha.openshift.io/serving-cert-secret-name";
const ACCOUNT_ANNOTATION: &str = "kubernetes.io/service-account.name";

/// The installer's own secrets in `default`, with the stem of their keys.
const HOSTED: [(&str, &str); 2] = [("router-certs", "tls"), ("registry-certificates", "registry")];

/// Their pods hold no data, and do nothing useful without their certificate.
const RESTARTABLE: [&str; 5] = [
    "kube-service-catalog",
    "openshift-ansible-service-broker",
    "openshift-console",
    "openshift-template-service-broker",
    "openshift-web-console",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Secret {
    metadata: Metadata,
    data: BTreeMap<String, Option<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceSpec {
    selector: Labels,
}

/// A secret's summary, so that a long list never holds more than a page of keys.
struct Listed(Option<CertificateSecret>);

impl From<Secret> for Listed {
    fn from(secret: Secret) -> Self {
        let namespace = secret.metadata.namespace.as_deref().unwrap_or_default();
        let is_platforms = ["openshift-", "kube-"].iter().any(|it| namespace.starts_with(it));
        let is_generated = secret.metadata.annotations.contains_key(ORIGIN_ANNOTATION);
        Self((is_platforms && is_generated).then(|| summarise(&secret, "tls")).flatten())
    }
}

pub fn read_secrets(api: &dyn Api) -> Result<Vec<CertificateSecret>, ApiError> {
    let mut secrets = Vec::new();
    for (name, stem) in HOSTED {
        let secret = api.get(&ObjectRef::secret("default", name).path())?;
        secrets.extend(secret.and_then(|secret| summarise(&secret, stem)));
    }
    let tls = [("fieldSelector", "type=kubernetes.io/tls")];
    let listed = api.list::<Secret, Listed>("/api/v1/secrets", &tls)?;
    for mut secret in listed.into_iter().flatten().filter_map(|listed| listed.0) {
        secret.users = users(api, &secret)?;
        secrets.push(secret);
    }
    Ok(secrets)
}

fn summarise(secret: &Secret, stem: &str) -> Option<CertificateSecret> {
    let entry = |extension| secret.data.get(&format!("{stem}.{extension}"))?.as_ref();
    let bundle = Bundle::from_base64(entry("crt")?).ok()?;
    let key = entry("key").and_then(|key| BASE64_STANDARD.decode(key).ok());
    Some(CertificateSecret {
        object: secret.metadata.reference("v1", "secret"),
        certificates: bundle.profiles().collect(),
        anchor: bundle.anchor_among([&bundle].into_iter()),
        key_fits: key.and_then(|key| bundle.fits_private_key(&key)),
        generated_for: secret.metadata.annotations.get(ORIGIN_ANNOTATION).cloned(),
        users: None,
    })
}

fn users(api: &dyn Api, secret: &CertificateSecret) -> Result<Option<SecretUsers>, ApiError> {
    let namespace = secret.object.namespace.as_deref().filter(|it| RESTARTABLE.contains(it));
    let Some((namespace, service)) = namespace.zip(secret.generated_for.as_ref()) else {
        return Ok(None);
    };
    let service = ObjectRef::new("v1", "service", Some(namespace), service);
    let service: Object<ServiceSpec> = api.get(&service.path())?.unwrap_or_default();
    let (wanted, labels) =
        (service.metadata.annotations.get(REQUEST_ANNOTATION), service.spec.selector);
    if wanted != Some(&secret.object.name) || labels.is_empty() {
        return Ok(None);
    }
    let pods = pods(api, namespace, &labels)?.into_iter();
    let pods = pods.filter(|pod| !pod.metadata.owner_references.is_empty());
    let pods = pods.filter_map(|pod| Some((pod.metadata.name, pod.spec.node_name?)));
    Ok(Some(SecretUsers { pods: pods.collect(), labels }))
}

pub fn read_ready_pods(
    api: &dyn Api,
    namespace: &str,
    labels: &Labels,
) -> Result<Vec<String>, ApiError> {
    let pods = pods(api, namespace, labels)?.into_iter();
    let ready = pods.filter(|pod| pod.status.is_ready());
    Ok(ready.map(|pod| pod.metadata.name).collect())
}

/// Without those that have ended or are being deleted.
fn pods(api: &dyn Api, namespace: &str, labels: &Labels) -> Result<Vec<Pod>, ApiError> {
    let path = ObjectRef::new("v1", "pod", Some(namespace), "").collection_path();
    let selector = format_labels(labels);
    let mut pods =
        api.list::<Pod, Pod>(&path, &[("labelSelector", &selector)])?.unwrap_or_default();
    pods.retain(|pod| {
        pod.metadata.deletion_timestamp.is_none()
            && !matches!(pod.status.phase.as_str(), "Failed" | "Succeeded")
    });
    Ok(pods)
}

/// The names of the bootstrapper's token secrets.
pub fn read_bootstrap_tokens(api: &dyn Api) -> Result<Vec<String>, ApiError> {
    let path = ObjectRef::secret(BOOTSTRAP_NAMESPACE, "").collection_path();
    let tokens = [("fieldSelector", "type=kubernetes.io/service-account-token")];
    let secrets = api.list::<Object, Object>(&path, &tokens)?.into_iter().flatten();
    let own = secrets.map(|secret| secret.metadata).filter(|secret| {
        secret.annotations.get(ACCOUNT_ANNOTATION).is_some_and(|name| name == BOOTSTRAP_ACCOUNT)
    });
    Ok(own.map(|secret| secret.name).collect())
}

/// The secret that one of the bootstrapper's tokens names. The API honours it while that exists.
pub fn origin_of(token: &SecretString) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.expose_secret().split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let account = format!("system:serviceaccount:{BOOTSTRAP_NAMESPACE}:{BOOTSTRAP_ACCOUNT}");
    let secret = claims["kubernetes.io/serviceaccount/secret.name"].as_str()?;
    (claims["sub"] == account).then(|| secret.to_owned())
}
