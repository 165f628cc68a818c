use itertools::Itertools;

use super::{
    CERTIFICATE_EXPIRES, OPERATOR_DEGRADED, ROUTER_UNSCHEDULED, causes_in_settings, images,
};
use crate::{
    checks::v4::{etcd, has_any, machine_config::causes_of_delay, nodes, quote},
    diagnose::innermost_error,
    engine::{Check, Evidence, Finding, Severity},
    model::{
        ClusterOperator, Cx, Kind, Need, Node, Pool, PublishedBundle, Router, StatusCondition,
        Unknown,
    },
};

/// The minutes after which `oc adm upgrade status` warns of an operator, and then calls it an error.
const WORTH_TELLING: i64 = 5;
const LONGEST_UNAVAILABLE: i64 = 20;
const LONGEST_DEGRADED: i64 = 40;

/// These have a pod or a Machine for each master.
const ON_EVERY_MASTER: [&str; 5] = [
    "control-plane-machine-set",
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
];

/// Operators that cannot work without others, the likeliest cause first. None names a later one.
const RELIES_ON: [(&str, &[&str]); 7] = [
    ("kube-apiserver", &["etcd"]),
    ("dns", &["network"]),
    ("openshift-apiserver", &["etcd", "network"]),
    ("ingress", &["network"]),
    ("authentication", &["ingress", "dns", "network", "etcd"]),
    ("console", &["ingress", "authentication", "dns", "network"]),
    ("monitoring", &["dns", "network"]),
];

pub struct OperatorDegraded;

impl Check for OperatorDegraded {
    fn needs(&self) -> &'static [Need] {
        &[ClusterOperator::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Pool::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let causes_first = cx.seen::<ClusterOperator>().sorted_by_key(|operator| {
            RELIES_ON.iter().position(|(name, _)| *name == operator.name)
        });
        Ok(causes_first.filter_map(|operator| finding(cx.optional(), operator)).collect())
    }
}

/// Operators fail for a while whenever nodes restart. `None` for a condition that is too young to tell of.
fn severity(cx: Cx, condition: &StatusCondition) -> Option<Severity> {
    let (longest, severity) = match condition.kind.as_str() {
        "Available" => (LONGEST_UNAVAILABLE, Severity::Critical),
        _ => (LONGEST_DEGRADED, Severity::Warning),
    };
    if !cx.is_rolling_out() || cx.is_past_grace(condition.since, longest) {
        return Some(severity);
    }
    cx.is_past_grace(condition.since, WORTH_TELLING).then_some(Severity::Info)
}

fn finding(cx: Cx, operator: &ClusterOperator) -> Option<Finding> {
    let object = operator.object();
    // An update makes the object of a new operator before it starts that operator.
    if operator.conditions.get("Available").is_none() && operator.problems().next().is_none() {
        let finding =
            Finding::new(&object, "reports no status, so its operator may never have run");
        let finding = finding.with([Evidence::new(&object, "no condition Available")]);
        return (!cx.is_updating().unwrap_or(false)).then_some(finding);
    }
    // An operator that has stopped managing its component says Unknown, and so does one that never ran.
    let unknown = operator.conditions.get("Available").filter(|it| it.status == "Unknown");
    let problems = operator.problems().chain(unknown).collect_vec();
    let rated = problems.iter().filter_map(|condition| Some((condition, severity(cx, condition)?)));
    let (worst, severity) = rated.rev().max_by_key(|(_, severity)| *severity)?;
    let state = match (worst.kind.as_str(), worst.status.as_str()) {
        ("Degraded", _) => "is degraded",
        (_, "False") => "is not available",
        _ => "does not know whether it is available",
    };
    let error = innermost_error(&worst.message);
    let summary = [state, &error].into_iter().filter(|it| !it.is_empty()).join(": ");
    let related = (!operator.namespaces.is_empty()).then(|| {
        Evidence::new(&object, format!("related namespaces: {}", operator.namespaces.join(", ")))
    });
    let evidence = quote(&object, problems.iter().copied()).into_iter().chain(related);
    let finding =
        Finding::new(&object, summary).at_most(severity).with(evidence.map(Evidence::into_detail));
    Some(finding.with_message(worst).following(causes(cx, operator)))
}

/// The likeliest first.
fn causes(cx: Cx, operator: &ClusterOperator) -> Vec<(&'static str, String)> {
    let (name, messages) =
        (operator.name.as_str(), operator.problems().map(|it| &it.message).join(" "));
    let mut causes = Vec::new();
    let mut add = |id, subject: &dyn ToString| causes.push((id, subject.to_string()));
    let read =
        cx.seen::<Node>().filter(|node| !node.ready).map(|it| (it.name.as_str(), it.is_master()));
    for (node, is_master) in read.chain(cx.masters_named_unready().iter().map(|it| (it.name, true)))
    {
        if messages.contains(node) || (is_master && ON_EVERY_MASTER.contains(&name)) {
            nodes::NOT_READY.into_iter().for_each(|id| add(id, &node));
        }
    }
    causes_in_settings(cx, operator).iter().for_each(|(id, config)| add(id, config));
    match name {
        "etcd" => etcd::unhealthy_members(operator).for_each(|it| add(etcd::MEMBER_DOWN, &it)),
        "ingress" => cx.seen::<Router>().for_each(|it| add(ROUTER_UNSCHEDULED, &it.object)),
        "machine-config" => {
            cx.pools().flat_map(|it| causes_of_delay(cx, it)).for_each(|(id, it)| add(id, &it))
        }
        _ => {}
    }
    if has_any(&messages, &["certificate has expired"]) {
        add(CERTIFICATE_EXPIRES, &PublishedBundle::of_ingress());
    }
    if has_any(&messages, &images::REFUSALS) {
        add(images::SECRET_REJECTED, &images::PULL_SECRET);
    }
    let pods = cx.unready_platform_pods().into_iter().map(|(object, _)| object);
    let own = pods.filter(|pod| pod.namespace.iter().any(|it| operator.namespaces.contains(it)));
    let relied_on = RELIES_ON.iter().filter(|(own, _)| *own == name).flat_map(|it| it.1);
    relied_on.for_each(|other| add(OPERATOR_DEGRADED, &ClusterOperator::named(other)));
    own.for_each(|pod| add("platform-pod-failing", &pod));
    causes
}
