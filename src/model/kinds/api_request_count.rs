//! The APIRequestCounts of APIs that a later Kubernetes removes.

use itertools::Itertools;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Kind, ObjectRef, RawObject, Resource, quotable};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeprecatedApi {
    /// As `resource.version.group`.
    pub name: String,
    /// A version of Kubernetes, such as 1.29.
    pub removed_in: String,
    /// In the last 24 hours. Only the busiest callers are recorded.
    pub requests: u64,
    /// The busiest first.
    pub callers: Vec<Caller>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    #[serde(alias = "username")]
    pub user: String,
    #[serde(alias = "userAgent")]
    pub agent: String,
    #[serde(alias = "requestCount")]
    pub requests: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestCounts {
    removed_in_release: String,
    request_count: u64,
    current_hour: Hour,
    /// This has the current hour too.
    last24h: Option<Vec<Hour>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hour {
    by_node: Option<Vec<NodeCounts>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeCounts {
    by_user: Option<Vec<Caller>>,
}

impl Kind for DeprecatedApi {
    const RESOURCE: Resource = Resource {
        group: "apiserver.openshift.io",
        versions: &["v1"],
        kind: "APIRequestCount",
        plural: "apirequestcounts",
        is_namespaced: false,
    };
    const SUBJECT: Option<&str> = Some("API request counts");
    const MAJOR: Option<u16> = Some(4);

    type Raw = RawObject<IgnoredAny, RequestCounts>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let counts = raw.status.filter(|it| !it.removed_in_release.is_empty())?;
        let hours = counts.last24h.into_iter().flatten();
        let mut nodes = hours.flat_map(|hour| hour.by_node).flatten().collect_vec();
        if nodes.is_empty() {
            nodes = counts.current_hour.by_node.unwrap_or_default();
        }
        let callers = (nodes.into_iter().flat_map(|node| node.by_user).flatten())
            .map(|caller| ((caller.user, caller.agent), caller.requests))
            .into_grouping_map()
            .reduce(|sum, _, more| sum.saturating_add(more))
            .into_iter()
            .sorted_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)))
            .map(|((user, agent), requests)| Caller { user, agent: quotable(&agent), requests });
        Some(Self {
            name: object.name,
            removed_in: counts.removed_in_release,
            requests: counts.request_count,
            callers: callers.collect(),
        })
    }

    fn has_nothing_in(text: &str, _: bool) -> bool {
        !text.contains("removedInRelease")
    }
}
