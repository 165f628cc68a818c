use k8s_openapi::api::core::v1::Taint;

use super::NODE_CONFIG_UNSYNCED;
use crate::{
    checks::testing::{Case, known, minutes_ago},
    model::{ConfigHash, Daemon, Node, NodeGroup, Pod, PodState, Runtime},
};

fn unannotated() -> Case {
    let mut case = Case::healthy(NODE_CONFIG_UNSYNCED, "3.11");
    case.node("node2").config_hash = None;
    case.node("node2").synced_to.clear();
    case
}

fn pod(case: &mut Case) -> &mut Pod {
    case.daemon_pod(Daemon::Sync, "node2")
}

fn name_group(case: &mut Case, name: &str) {
    known(&mut case.host("node2").bootstrap).config_name.as_mut().unwrap().value = name.into();
}

fn remove_pod(case: &mut Case) {
    case.remove_pods_on("node2");
}

#[test]
fn each_cause_is_named_and_gets_its_own_fix() {
    type Fault = fn(&mut Case);
    let cases: [(Fault, &str, &str); 16] = [
        (
            |case| pod(case).state = PodState::Running { since: minutes_ago(1), ready: true },
            "still syncing",
            "info confirmed safe",
        ),
        (
            |case| (pod(case).state, pod(case).created_at) = (PodState::Starting, minutes_ago(20)),
            "still pulling",
            "info confirmed safe",
        ),
        (|case| pod(case).state = PodState::Starting, "still pulling", "warning confirmed safe"),
        (|case| pod(case).state = PodState::CannotPull, "cannot pull", "critical confirmed manual"),
        (|_| {}, "should have annotated it", "critical confirmed disruptive"),
        (
            |case| case.make_unreachable("node2"),
            "should have annotated it",
            "critical suspected disruptive",
        ),
        (
            |case| case.node("node2").config_hash = Some("old".into()),
            "older config",
            "warning suspected safe",
        ),
        (
            |case| case.daemon(Daemon::Sync).has_blank_image = true,
            "no image",
            "critical confirmed manual",
        ),
        (remove_pod, "no sync pod", "critical confirmed manual"),
        (
            |case| {
                remove_pod(case);
                case.node("node2").taints.push(Taint {
                    key: "k".into(),
                    value: Some("v".into()),
                    time_added: None,
                    effect: "NoSchedule".into(),
                });
            },
            "taint k=v:NoSchedule",
            "critical confirmed manual",
        ),
        (
            |case| {
                remove_pod(case);
                case.daemon_namespace(Daemon::Sync).node_selector = Some("a=b".into());
            },
            "namespace's node selector",
            "critical confirmed disruptive",
        ),
        (
            |case| name_group(case, "'node-config-compute'"),
            "has quotes",
            "critical confirmed disruptive",
        ),
        (
            |case| name_group(case, "node-config-compute\r"),
            "has quotes or blanks",
            "critical confirmed disruptive",
        ),
        (
            |case| case.group("node-config-compute").problem = Some("no".into()),
            "ConfigMap is bad",
            "critical confirmed manual",
        ),
        (
            |case| case.node("node2").silent = true,
            "kubelet does not report",
            "critical confirmed manual",
        ),
        (
            |case| {
                case.node("node2").silent = true;
                case.make_unreachable("node2");
            },
            "stale Node",
            "critical confirmed manual",
        ),
    ];
    for (fault, words, verdict) in cases {
        let mut case = unannotated();
        fault(&mut case);
        assert_eq!(case.finds(words), format!("node2 {verdict}"));
        assert!(
            !case.steps().iter().any(|step| step.contains("md5sum")),
            "the annotation is never written by a fix"
        );
    }
}

#[test]
fn a_wrong_name_is_corrected_only_to_a_group_that_the_inventory_gives_and_the_node_can_run() {
    for (name, words) in [("", "is not set"), ("typo", "does not exist")] {
        let mut case = unannotated();
        name_group(&mut case, name);
        assert!(case.finds(words).ends_with("manual"));
        case.with_inventory("", "");
        assert!(case.finds(words).ends_with("disruptive"));
        case.group("node-config-compute").runtime = Runtime::Crio;
        assert!(case.finds(words).ends_with("manual"));
    }
}

#[test]
fn the_annotation_is_judged_only_as_far_as_this_daemon_set_writes_it() {
    let mut case = unannotated();
    case.daemon(Daemon::Sync).config_hash = ConfigHash::Nothing;
    case.is_silent();
    case.daemon(Daemon::Sync).config_hash = ConfigHash::OfArchive;
    case.finds("should have annotated it");
    case.node("node2").config_hash = Some("of a tar file".into());
    case.is_silent();
}

#[test]
fn the_hash_of_another_group_is_not_good_enough() {
    let mut case = Case::healthy(NODE_CONFIG_UNSYNCED, "3.11");
    name_group(&mut case, "node-config-master");
    case.finds("older config");
    case.options.choices.insert("stale-sync".into(), "restart".into());
    assert_eq!(case.steps()[0], "node2: restart pod/openshift-node/on-node2");
}

#[test]
fn widening_the_namespace_counts_every_kubelet_that_it_restarts() {
    let mut case = unannotated();
    case.daemon_namespace(Daemon::Sync).node_selector = Some("a=b".into());
    case.remove_pods_on("master1");
    remove_pod(&mut case);
    assert_eq!(restarted_kubelets(&case), ["master1", "node2"]);
}

fn restarted_kubelets(case: &Case) -> Vec<String> {
    case.plan().steps().flat_map(|step| step.restarts()).map(|(host, _)| host.to_owned()).collect()
}

#[test]
fn under_an_assumed_selector_every_node_without_a_pod_may_restart() {
    let mut case = unannotated();
    case.daemon_namespace(Daemon::Sync).node_selector = None;
    case.make_unreachable("master1");
    case.node("node2").labels.clear();
    case.remove_pods_on("node1");
    remove_pod(&mut case);
    assert_eq!(restarted_kubelets(&case), ["node1", "node2"]);
}

#[test]
fn no_kubelet_is_restarted_unless_the_groups_and_the_nodes_were_read() {
    let mut case = unannotated();
    *case.objects::<NodeGroup>() = Default::default();
    assert!(case.finds("should have annotated it").contains("suspected"));
    case.is_hindered_by("node groups");

    let mut case = unannotated();
    case.objects::<Node>().coverage = Default::default();
    case.is_hindered_by("nodes");
}
