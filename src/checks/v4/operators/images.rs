//! Registries from which the platform's pods and nodes cannot pull.

use itertools::Itertools;

use crate::{
    checks::v4::{has_any, machine_config::describe, quote, simple::Simple},
    engine::{Evidence, Finding, Severity},
    model::{ClusterOperator, Cx, Kind, Need, Node, ObjectRef, Pod, PodState, Unknown},
};

pub const PULL_FAILS: &str = "image-pull-fails";
pub const SECRET_REJECTED: &str = "pull-secret-rejected";
pub const PULL_SECRET: &str = "secret/openshift-config/pull-secret";
pub const REFUSALS: [&str; 3] =
    ["unauthorized", "authentication required", "invalid username/password"];
/// The first pull of a large image may time out once.
const GRACE_MINUTES: i64 = 5;
const MOST_QUOTED: usize = 3;

pub const FAILING: Simple = Simple::new(&[Need::PlatformPods], failing);
pub const REJECTED: Simple = Simple::new(&[Need::PlatformPods, Node::NEED], rejected);

/// The findings that would explain why this pod cannot pull.
pub fn causes_of_failed_pull(pod: &Pod) -> Vec<(&'static str, String)> {
    Vec::from_iter((pod.state == PodState::CannotPull).then(|| {
        match has_any(message(pod), &REFUSALS) {
            true => (SECRET_REJECTED, PULL_SECRET.to_owned()),
            false => (PULL_FAILS, registry(pod)),
        }
    }))
}

fn message(pod: &Pod) -> &str {
    pod.trouble.as_ref().and_then(|it| it.message.as_deref()).unwrap_or_default()
}

fn registry(pod: &Pod) -> String {
    let image = pod.trouble.as_ref().and_then(|it| it.image.as_deref()).unwrap_or_default();
    format!("registry/{}", image.split('/').next().unwrap_or_default())
}

/// With `is_refused`, the pods whose login the registry refuses, and otherwise the rest.
fn waiting(cx: Cx<'_>, is_refused: bool) -> impl Iterator<Item = (ObjectRef, &Pod)> {
    cx.unready_platform_pods().into_iter().filter(move |(_, pod)| {
        pod.state == PodState::CannotPull
            && cx.is_past_grace(pod.unready_since, GRACE_MINUTES)
            && has_any(message(pod), &REFUSALS) == is_refused
    })
}

fn failing(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let by_registry = waiting(cx, false).into_group_map_by(|(_, pod)| registry(pod));
    let findings =
        by_registry.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(registry, pods)| {
            let says =
                |phrases: &[&str]| pods.iter().any(|(_, pod)| has_any(message(pod), phrases));
            let summary = if says(&["mirrors also failed"]) {
                "pods of the platform can pull neither from it nor from its mirrors"
            } else if says(&["x509:"]) {
                "the nodes do not trust its certificate"
            } else if says(&["manifest unknown"]) {
                "it lacks an image that the platform needs"
            } else {
                "pods of the platform cannot pull from it"
            };
            let quoted = pods
                .iter()
                .take(MOST_QUOTED)
                .map(|(object, pod)| Evidence::new(object, message(pod)));
            Finding::new(registry, summary).with(quoted)
        });
    Ok(findings.collect())
}

fn rejected(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let pods = waiting(cx, true).map(|(object, pod)| Evidence::new(object, message(pod)));
    let nodes = cx.seen::<Node>().filter(|node| {
        node.rollout.as_ref().is_some_and(|it| {
            it.has_failed()
                && has_any(&it.reason, &REFUSALS)
                && has_any(&it.reason, &["pull", "manifest"])
        })
    });
    let pulls = pods.chain(nodes.map(describe)).take(MOST_QUOTED).collect_vec();
    // The Insights Operator logs in with the pull secret's token for cloud.openshift.com.
    let insights =
        cx.seen::<ClusterOperator>().filter(|it| it.name == "insights").flat_map(|operator| {
            quote(
                &operator.object(),
                operator.problems().filter(|it| {
                    it.reason == "NotAuthorized" || has_any(&it.to_string(), &REFUSALS)
                }),
            )
        });
    let severity = if pulls.is_empty() { Severity::Warning } else { Severity::Critical };
    let finding =
        Finding::new(PULL_SECRET, "a registry or Red Hat refuses the cluster's pull secret");
    let finding = finding.at_most(severity).with(pulls).with(insights);
    Ok(Vec::from_iter((!finding.evidence.is_empty()).then_some(finding)))
}
