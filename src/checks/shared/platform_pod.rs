use crate::{
    checks::v4::causes_of_failed_pull,
    engine::{Check, Evidence, Finding, Severity},
    formats::shell,
    model::{Cx, Kind, Need, Node, ObjectRef, Pod, Unknown, is_vital_namespace},
};

/// A pod that a rollout has just replaced needs time to pull its image and start.
const GRACE_MINUTES: i64 = 5;
/// On OpenShift 4, a pod may wait for a node that is being updated.
const MINUTES_IN_A_ROLLOUT: i64 = 20;
/// By the start of a pod's name, the checks whose finding for its node explains its failure.
const CAUSES: [(&str, &str); 5] = [
    ("master-api-", "control-plane-down"),
    ("master-controllers-", "control-plane-down"),
    ("master-etcd-", "etcd-unhealthy"),
    ("sync-", "node-config-unsynced"),
    ("", "node-disk-pressure"),
];

pub struct PlatformPodFailing;

impl Check for PlatformPodFailing {
    fn needs(&self) -> &'static [Need] {
        &[Need::PlatformPods, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let is_at_fault = |(_, pod): &(ObjectRef, &Pod)| {
            let grace = if cx.is_rolling_out() { MINUTES_IN_A_ROLLOUT } else { GRACE_MINUTES };
            // A node that is NotReady has a finding of its own, and all of its pods look like this.
            let node = pod.node.as_deref().and_then(|name| cx.seen_node(name));
            node.is_none_or(|node| node.ready) && cx.is_past_grace(pod.unready_since, grace)
        };
        let failing = cx.unready_platform_pods().into_iter().filter(is_at_fault);
        Ok(failing.map(|(object, pod)| finding(&object, pod)).collect())
    }
}

fn finding(object: &ObjectRef, pod: &Pod) -> Finding {
    let trouble = pod.trouble.as_deref().cloned().unwrap_or_default();
    let summary = match &pod.node {
        Some(_) => format!("it {}", pod.state),
        None => "it is not scheduled to any node".to_owned(),
    };
    let place = pod.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
    let message = trouble.message.map(|text| format!(": {text}")).unwrap_or_default();
    let state =
        format!("not ready{place} since {}{message}", pod.unready_since.unwrap_or_default());
    let namespace = object.namespace.as_deref().unwrap_or_default();
    let container = trouble.container.unwrap_or_default();
    let log = shell::join(["oc", "logs", "-n", namespace, &pod.name, "-c", &container]);
    let causes = CAUSES.iter().filter(|(prefix, _)| pod.name.starts_with(prefix));
    Finding::new(object, summary)
        .at_most(if is_vital_namespace(namespace) { Severity::Critical } else { Severity::Warning })
        .with([Evidence::new(object, state)])
        .following(causes_of_failed_pull(pod))
        .with_log(log, &trouble.log)
        .following(causes.filter_map(|(_, id)| Some((*id, pod.node.as_ref()?))))
        .advising("Read its events with `oc describe pod`, and its log with `oc logs --previous`.")
}
