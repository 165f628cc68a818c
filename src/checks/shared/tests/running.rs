use crate::{
    checks::testing::{Case, minutes_ago, pod_on},
    model::*,
};

#[test]
fn a_node_that_is_joining_or_updating_is_reported_only_before_an_upgrade() {
    let mut case = Case::healthy("node-not-ready", "3.11");
    case.node("node1").ready = false;
    assert_eq!(case.finds("reports a fault"), "node1 critical confirmed manual");
    case.node("node1").created_at = minutes_ago(1);
    case.is_silent();
    case.node("node1").silent = true;
    case.finds("stopped reporting");

    let rollout = Rollout { current: "old".into(), desired: "new".into(), ..Rollout::default() };
    (case.node("node1").rollout, case.node("node1").changed_at) =
        (Some(rollout.into()), Some(minutes_ago(3)));
    case.is_silent();
    case.facts.upgrade_to = case.facts.release();
    case.finds("stopped reporting");
}

#[test]
fn an_installed_node_must_be_registered() {
    let mut case = Case::healthy("node-not-ready", "3.9");
    case.objects::<Node>().retain(|node| node.name != "node2");
    assert_eq!(case.finds("no such Node"), "node2 critical confirmed manual");
    case.host("node2").node_config = Fact::Absent;
    case.is_silent();
}

#[test]
fn only_a_lasting_pod_of_the_platform_is_reported() {
    let with_pod = |namespace: &str, owner: Option<&str>, name: &str, minutes| {
        let mut case = Case::healthy("platform-pod-failing", "3.11");
        let pod = Pod {
            name: name.into(),
            owner: owner.map(Into::into),
            state: PodState::Crashing,
            unready_since: Some(minutes_ago(minutes)),
            ..pod_on("node1")
        };
        case.add(&Pod::named_in(namespace, name), pod);
        case
    };
    let mut case = with_pod("openshift-sdn", Some("DaemonSet"), "sdn-a", 9);
    assert_eq!(case.finds("keeps crashing"), "pod/openshift-sdn/sdn-a critical confirmed manual");
    case.node("node1").ready = false;
    case.is_silent();
    with_pod("kube-system", None, "master-api-node1", 9).finds("keeps crashing");
    with_pod("kube-system", Some("Job"), "once", 9).is_silent();
    with_pod("default", Some("ReplicaSet"), "shop-1", 9).is_silent();

    let mut case = with_pod("openshift-sdn", Some("DaemonSet"), "sdn-a", 1);
    case.is_silent();
    case.facts.upgrade_to = case.facts.release();
    case.finds("keeps crashing");
}
