//! What decides whether a minor update may begin: admin gates, deprecated APIs, OLM's operators.

use itertools::Itertools;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{
    Read, list_some,
    status::{nullable, quotable},
};
use crate::{
    access::Api,
    model::{AdminGate, Caller, DeprecatedApi, InstalledOperator},
    sources::api::{node_groups::ConfigMap, object::Object},
};

const OLM_API: &str = "operators.coreos.com/v1alpha1";

pub fn read_gates(api: &dyn Api) -> Read<Vec<AdminGate>> {
    let Some(gates) = api.get::<ConfigMap>(&AdminGate::gates().path())? else {
        return Ok(None);
    };
    let acks = api.get::<ConfigMap>(&AdminGate::acks().path())?;
    let gates = gates.data.into_iter().map(|(key, text)| AdminGate {
        answer: acks.as_ref().map(|acks| acks.data.get(&key).cloned().unwrap_or_default()).into(),
        // Whole, since it is what an administrator agrees to.
        text: text.split_whitespace().join(" "),
        key,
    });
    Ok(Some(gates.collect()))
}

pub fn read_deprecated_apis(api: &dyn Api) -> Read<Vec<DeprecatedApi>> {
    list_some::<RequestCount, _>(api, "/apis/apiserver.openshift.io/v1/apirequestcounts", &[])
}

type RequestCount = Object<IgnoredAny, Counts>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    removed_in_release: String,
    request_count: u64,
    current_hour: Hour,
    /// This has the current hour too.
    #[serde(deserialize_with = "nullable")]
    last24h: Vec<Hour>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hour {
    #[serde(deserialize_with = "nullable")]
    by_node: Vec<NodeCounts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeCounts {
    #[serde(deserialize_with = "nullable")]
    by_user: Vec<UserCount>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UserCount {
    username: String,
    user_agent: String,
    request_count: u64,
}

impl From<RequestCount> for Option<DeprecatedApi> {
    fn from(Object { metadata, status, .. }: RequestCount) -> Self {
        if status.removed_in_release.is_empty() {
            return None;
        }
        let has_history = status.last24h.iter().any(|hour| !hour.by_node.is_empty());
        let hours = if has_history { status.last24h } else { vec![status.current_hour] };
        let counts = hours.into_iter().flat_map(|hour| hour.by_node).flat_map(|node| node.by_user);
        let callers = counts
            .map(|count| ((count.username, count.user_agent), count.request_count))
            .into_grouping_map()
            .reduce(|sum, _, more| sum.saturating_add(more))
            .into_iter()
            .sorted_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)))
            .map(|((user, agent), requests)| Caller { user, agent: quotable(&agent), requests });
        Some(DeprecatedApi {
            name: metadata.name,
            removed_in: status.removed_in_release,
            requests: status.request_count,
            callers: callers.collect(),
        })
    }
}

/// OLM copies an operator's ClusterServiceVersion into every namespace that it watches.
pub fn read_installed(api: &dyn Api) -> Read<Vec<InstalledOperator>> {
    let path = format!("/apis/{OLM_API}/clusterserviceversions");
    list_some::<ServiceVersion, _>(api, &path, &[("labelSelector", "!olm.copiedFrom")])
}

type ServiceVersion = Object<IgnoredAny, ServiceStatus>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceStatus {
    reason: String,
}

impl From<ServiceVersion> for Option<InstalledOperator> {
    fn from(Object { metadata, status, .. }: ServiceVersion) -> Self {
        if status.reason == "Copied" {
            return None;
        }
        let annotation = |key| serde_json::from_str::<Value>(metadata.annotations.get(key)?).ok();
        // OLM goes by the first, which it makes from the bundle and from the author's own.
        let properties = annotation("operatorframework.io/properties")
            .map(|mut all| all["properties"].take())
            .or_else(|| annotation("olm.properties"))?;
        let property =
            properties.as_array()?.iter().find(|it| it["type"] == "olm.maxOpenShiftVersion")?;
        Some(InstalledOperator {
            object: metadata.reference(OLM_API, "clusterserviceversion"),
            last_release: match &property["value"] {
                Value::String(text) => text.clone(),
                // Unquoted, 4.10 has been read as the number 4.1, which is older than the property.
                number => match number.to_string() {
                    text if ["4.1", "4.2"].contains(&text.as_str()) => text + "0",
                    text => text,
                },
            },
        })
    }
}
