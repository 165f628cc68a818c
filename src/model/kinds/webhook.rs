//! The configurations of admission webhooks. The two kinds have the same fields.

use k8s_openapi::{
    api::admissionregistration::v1::{
        MutatingWebhookConfiguration, ValidatingWebhook, ValidatingWebhookConfiguration,
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::{Deserialize, Serialize};

use crate::model::{Cx, Gathered, Kind, ObjectRef, Query, REMINDER, Resource, Service, annotation};

pub type MutatingWebhooks = Webhooks<true>;
pub type ValidatingWebhooks = Webhooks<false>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Webhooks<const MUTATING: bool>(pub WebhookSet);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WebhookSet {
    pub object: ObjectRef,
    /// Those that call a Service, and refuse the request if it does not answer.
    pub strict_hooks: Vec<Webhook>,
    /// What a fix wrote on it when it set a `failurePolicy` to `Ignore`.
    pub reminder: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Webhook {
    pub name: String,
    pub service: ObjectRef,
}

impl<'a> Cx<'a> {
    /// The configurations of both kinds that were read.
    pub fn webhook_sets(self) -> impl Iterator<Item = &'a WebhookSet> {
        let mutating = self.seen::<MutatingWebhooks>().map(|it| &it.0);
        mutating.chain(self.seen::<ValidatingWebhooks>().map(|it| &it.0))
    }
}

#[derive(Deserialize)]
pub struct RawWebhooks {
    metadata: ObjectMeta,
    webhooks: Option<Vec<ValidatingWebhook>>,
}

impl<const MUTATING: bool> Kind for Webhooks<MUTATING> {
    const RESOURCE: Resource = match MUTATING {
        true => Resource::built_in::<MutatingWebhookConfiguration>().or_beta(),
        false => Resource::built_in::<ValidatingWebhookConfiguration>().or_beta(),
    };
    const SUBJECT: Option<&'static str> = Some("webhooks");
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawWebhooks;

    fn trim(object: ObjectRef, raw: RawWebhooks) -> Option<Self> {
        let if_strict = |hook: ValidatingWebhook| {
            let service = hook.client_config.service?;
            let service = Service::named_in(&service.namespace, &service.name);
            (hook.failure_policy? == "Fail").then_some(Webhook { name: hook.name, service })
        };
        Some(Self(WebhookSet {
            object,
            strict_hooks: raw.webhooks.into_iter().flatten().filter_map(if_strict).collect(),
            reminder: annotation(&raw.metadata, REMINDER).map(str::to_owned),
        }))
    }

    fn references(&self) -> Vec<Query> {
        self.0.strict_hooks.iter().flat_map(|it| Service::backend_queries(&it.service)).collect()
    }
}
