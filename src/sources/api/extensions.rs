//! Aggregated APIs and admission webhooks, with the state of their Services.

use serde::{Deserialize, de::IgnoredAny};

use super::object::{Condition, Metadata, Object};
use crate::{
    access::{Api, ApiError},
    model::{Backend, ObjectRef, UnavailableApi, Webhook, WebhookSet},
};

const API_VERSIONS: [&str; 2] = ["apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1beta1"];
const WEBHOOK_VERSIONS: [&str; 2] =
    ["admissionregistration.k8s.io/v1", "admissionregistration.k8s.io/v1beta1"];
const WEBHOOK_KINDS: [&str; 2] = ["mutatingwebhookconfiguration", "validatingwebhookconfiguration"];
const LAST_CHANGE: &str = "endpoints.kubernetes.io/last-change-trigger-time";

pub fn read_unavailable_apis(api: &dyn Api) -> Result<Option<Vec<UnavailableApi>>, ApiError> {
    let Some((version, objects)) =
        api.list_newest::<Object<Target, ApiStatus>>(&API_VERSIONS, "apiservices")?
    else {
        return Ok(None);
    };
    let mut unavailable = Vec::new();
    for Object { metadata, spec, status } in objects {
        let is_failure = |it: &Condition| it.r#type == "Available" && it.status == "False";
        let failure = status.conditions.into_iter().find(is_failure);
        if let Some((service, failure)) = spec.service().zip(failure) {
            unavailable.push(UnavailableApi {
                object: metadata.reference(version, "apiservice"),
                since: failure.last_transition_time.unwrap_or_else(|| metadata.created_at()),
                backend: match backend(api, &service)? {
                    Backend::Unseen if failure.reason == "ServiceNotFound" => Backend::Gone,
                    backend => backend,
                },
                reason: failure.reason,
                service,
            });
        }
    }
    Ok(Some(unavailable))
}

pub fn read_webhooks(api: &dyn Api) -> Result<Vec<WebhookSet>, ApiError> {
    let mut sets = Vec::new();
    for kind in WEBHOOK_KINDS {
        let listed = api.list_newest::<Configuration>(&WEBHOOK_VERSIONS, &format!("{kind}s"))?;
        let Some((version, objects)) = listed else { continue };
        for Configuration { metadata, webhooks } in objects {
            let strict = webhooks.into_iter().filter(|hook| hook.failure_policy == "Fail");
            let strict_hooks = strict.filter_map(|Hook { name, client_config, .. }| {
                let service = client_config.service()?;
                Some(backend(api, &service).map(|backend| Webhook { name, service, backend }))
            });
            sets.push(WebhookSet {
                object: metadata.reference(version, kind),
                strict_hooks: strict_hooks.collect::<Result<_, _>>()?,
                reminder: metadata.reminder(),
            });
        }
    }
    Ok(sets)
}

fn backend(api: &dyn Api, name: &ObjectRef) -> Result<Backend, ApiError> {
    match read_backend(api, name) {
        Err(ApiError::NotGathered(_)) => Ok(Backend::Unseen),
        read => read,
    }
}

fn read_backend(api: &dyn Api, name: &ObjectRef) -> Result<Backend, ApiError> {
    let Some(service) = api.get::<Object<ServiceSpec>>(&name.path())? else {
        return Ok(Backend::Gone);
    };
    let endpoints = ObjectRef { kind: "endpoint".to_owned(), ..name.clone() };
    let Endpoints { metadata, subsets } = api.get(&endpoints.path())?.unwrap_or_default();
    let is_ready = subsets.iter().flatten().any(|subset| !subset.addresses.is_empty());
    if is_ready || service.spec.external_name.is_some() {
        return Ok(Backend::Serving);
    }
    let changed = metadata.annotations.get(LAST_CHANGE).and_then(|time| time.parse().ok());
    Ok(Backend::Unready { since: changed.unwrap_or_else(|| service.metadata.created_at()) })
}

/// An APIService's `spec`, or a webhook's `clientConfig`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    service: Option<Metadata>,
}

impl Target {
    fn service(&self) -> Option<ObjectRef> {
        Some(self.service.as_ref()?.reference("v1", "service"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ApiStatus {
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    metadata: Metadata,
    webhooks: Vec<Hook>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hook {
    name: String,
    failure_policy: String,
    client_config: Target,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ServiceSpec {
    external_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Endpoints {
    metadata: Metadata,
    subsets: Option<Vec<Subset>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subset {
    addresses: Vec<IgnoredAny>,
}
