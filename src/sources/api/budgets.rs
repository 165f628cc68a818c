//! Pod disruption budgets, and the pods of those that allow no eviction.

use serde::{Deserialize, de::IgnoredAny};

use super::object::{Object, Pod};
use crate::{
    access::{Api, ApiError},
    model::{Budget, GuardedPod, Labels, ObjectRef, format_labels, selects},
};

const VERSIONS: [&str; 2] = ["policy/v1", "policy/v1beta1"];

/// Only those that allow no eviction, or that a fix has relaxed.
pub fn read_budgets(api: &dyn Api) -> Result<Option<Vec<Budget>>, ApiError> {
    let Some((version, objects)) =
        api.list_newest::<Object<Spec, Status>>(&VERSIONS, "poddisruptionbudgets")?
    else {
        return Ok(None);
    };
    let mut budgets = Vec::new();
    for Object { metadata, spec, status } in objects {
        let mut budget = Budget {
            object: metadata.reference(version, "poddisruptionbudget"),
            limits_unavailable: spec.max_unavailable.is_some(),
            expected: status.expected_pods,
            healthy: status.current_healthy,
            allowed: status.disruptions_allowed,
            pods: Vec::new(),
            reminder: metadata.reminder(),
        };
        if budget.allows_no_eviction() {
            budget.pods = guarded_pods(api, metadata.namespace.as_deref(), &spec.selector)?;
        } else if budget.reminder.is_none() {
            continue;
        }
        budgets.push(budget);
    }
    Ok(Some(budgets))
}

fn guarded_pods(
    api: &dyn Api,
    namespace: Option<&str>,
    selector: &Selector,
) -> Result<Vec<GuardedPod>, ApiError> {
    let path = ObjectRef::new("v1", "pod", namespace, "").collection_path();
    let filter = [("labelSelector", &*format_labels(&selector.match_labels))];
    let pods = api.list::<Pod, Pod>(&path, &filter)?.unwrap_or_default();
    let is_evicted = |pod: &Pod| {
        !["DaemonSet", "Node"].iter().any(|kind| pod.metadata.is_owned_by(kind))
            && !matches!(pod.status.phase.as_str(), "Failed" | "Succeeded")
    };
    let pods = pods.into_iter().filter(|pod| selector.matches(&pod.metadata.labels));
    Ok(pods.filter(is_evicted).map(guarded_pod).collect())
}

fn guarded_pod(Object { metadata, spec, status }: Pod) -> GuardedPod {
    let ready = status.conditions.iter().find(|condition| condition.r#type == "Ready");
    let unready_since = match ready {
        Some(ready) if ready.status == "True" => metadata.deletion_timestamp,
        _ => ready.and_then(|it| it.last_transition_time).or(metadata.creation_timestamp),
    };
    GuardedPod {
        is_stateful: metadata.is_owned_by("StatefulSet"),
        name: metadata.name,
        node: spec.node_name,
        unready_since,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    max_unavailable: Option<IgnoredAny>,
    selector: Selector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    expected_pods: u32,
    current_healthy: u32,
    disruptions_allowed: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Selector {
    match_labels: Labels,
    match_expressions: Vec<Requirement>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl Selector {
    fn matches(&self, labels: &Labels) -> bool {
        let is_met = |Requirement { key, operator, values }: &Requirement| {
            let value = labels.get(key);
            let is_listed = value.is_some_and(|value| values.contains(value));
            match operator.as_str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => value.is_some(),
                _ => value.is_none(),
            }
        };
        selects(&self.match_labels, labels) && self.match_expressions.iter().all(is_met)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::parse_labels;

    #[test]
    fn a_selector_needs_its_labels_and_all_its_expressions() {
        let selector: Selector = serde_json::from_value(json!({
            "matchLabels": { "app": "db" },
            "matchExpressions": [
                { "key": "tier", "operator": "In", "values": ["a", "b"] },
                { "key": "role", "operator": "NotIn", "values": ["backup"] },
                { "key": "shard", "operator": "Exists" },
                { "key": "job", "operator": "DoesNotExist" },
            ],
        }))
        .unwrap();
        let matches = |labels: &str| selector.matches(&parse_labels(labels));
        assert!(matches("app=db,tier=a,shard=1"));
        for spoiler in ["app=web", "tier=c", "role=backup", "job=x"] {
            assert!(!matches(&format!("app=db,tier=a,shard=1,{spoiler}")), "{spoiler}");
        }
        assert!(!matches("app=db,tier=a"));
    }
}
