use crate::{
    checks::testing::{Case, known},
    model::{DOCKER_UNIT, Daemon, Node, NodeGroup, Runtime, SourceState, parse_labels},
};

const ON_CRIO: &str = "openshift_use_crio=true openshift_node_group_name=node-config-compute-crio";

fn mismatch(node2: &str) -> Case {
    let mut case = Case::healthy("crio-node-group-mismatch", "3.11");
    case.with_inventory("", node2);
    case
}

fn unregister(case: &mut Case) {
    case.objects::<Node>().retain(|node| node.name != "node2");
}

#[test]
fn a_running_nodes_runtime_is_never_changed() {
    let mut case = mismatch("openshift_use_crio=true");
    assert_eq!(case.finds("sets it up for CRI-O"), "node2 critical confirmed manual");
    case.node("node2").runtime = Some(Runtime::Crio);
    assert_eq!(case.finds("sets it up for CRI-O"), "node2 critical confirmed disruptive");
    unregister(&mut case);
    assert_eq!(case.finds("sets it up for CRI-O"), "node2 critical confirmed safe");

    let mut case = mismatch(ON_CRIO);
    case.group("node-config-compute-crio").runtime = Runtime::Crio;
    assert_eq!(case.finds("runs with the other runtime"), "node2 critical confirmed manual");
    case.node("node2").runtime = Some(Runtime::Crio);
    case.is_silent();
}

#[test]
fn a_group_is_judged_by_its_config_map_and_not_its_name() {
    let mut case = mismatch(ON_CRIO);
    unregister(&mut case);
    case.group("node-config-compute-crio").runtime = Runtime::Docker;
    case.finds("node-config-compute-crio uses Docker");
    assert!(
        case.steps().last().unwrap().contains("to node-config-compute-cri-o for node2"),
        "{:?}",
        case.steps()
    );
}

#[test]
fn a_missing_config_map_is_copied_unless_that_would_switch_a_waiting_node() {
    let mut case = mismatch(ON_CRIO);
    unregister(&mut case);
    assert_eq!(case.finds("has no ConfigMap"), "node2 critical confirmed safe");
    assert!(case.steps()[0].contains(
        "create configmap/openshift-node/node-config-compute-crio from node-config-compute,"
    ));
    known(&mut case.host("node1").bootstrap).config_name.as_mut().unwrap().value =
        "node-config-compute-crio".into();
    assert!(case.finds("has no ConfigMap").ends_with("manual"));
}

fn crio_only() -> Case {
    let mut case = Case::healthy("builds-without-docker", "3.11");
    case.node("node2").runtime = Some(Runtime::Crio);
    case.is_silent();
    known(&mut case.host("node2").units).remove(DOCKER_UNIT);
    case
}

#[test]
fn builds_are_sent_to_the_docker_nodes_that_take_them() {
    let mut case = crio_only();
    assert_eq!(case.finds("builds can land"), "node2 warning confirmed disruptive");
    let labelled: Vec<_> =
        case.steps().into_iter().filter(|step| step.contains("the label")).collect();
    assert_eq!(
        labelled,
        ["master1", "node1"]
            .map(|name| format!("{name}: set the label docker-builds of node/{name} to \"true\""))
    );
    case.node("node1").ready = false;
    assert!(case.finds("builds can land").ends_with("manual"));
}

#[test]
fn a_node_that_builds_cannot_reach_is_left_alone() {
    let ways: [fn(&mut Case); 3] = [
        |case| case.master_config().build_selector = parse_labels("a=b"),
        |case| case.node("node2").unschedulable = true,
        |case| case.node("node2").labels.clear(),
    ];
    for keep_builds_off in ways {
        let mut case = crio_only();
        keep_builds_off(&mut case);
        case.is_silent();
    }
}

#[test]
fn dockergc_is_found_live_and_in_the_inventory() {
    let expected = "daemonset/default/dockergc warning confirmed manual";
    let mut case = crio_only();
    case.node("node2").unschedulable = true;
    case.with_inventory("openshift_crio_enable_docker_gc=true", ON_CRIO);
    assert_eq!(case.finds("such as node2"), expected);

    case.add_daemon(Daemon::DockerGc).node_selector = parse_labels("runtime=cri-o");
    case.is_silent();
    case.node("node2").labels.extend(parse_labels("runtime=cri-o"));
    assert_eq!(case.finds("such as node2"), expected);
}

#[test]
fn a_node_whose_runtime_cannot_be_seen_is_not_moved() {
    let mut case = mismatch("openshift_use_crio=true");
    *case.objects::<Node>() = Default::default();
    assert!(case.finds("sets it up for CRI-O").ends_with("manual"));
}

#[test]
fn without_the_api_an_unreachable_host_is_not_moved() {
    let mut case = mismatch("openshift_use_crio=true");
    case.facts.sources.api = SourceState::LeftOut("left out".into());
    *case.objects::<Node>() = Default::default();
    case.make_unreachable("node2");
    assert!(case.finds("sets it up for CRI-O").ends_with("manual"));
    case.host("node2").state = SourceState::LeftOut("left out".into());
    assert!(case.finds("sets it up for CRI-O").ends_with("safe"));
}

#[test]
fn a_node_is_not_moved_unless_the_groups_were_read() {
    let mut case = mismatch("openshift_use_crio=true");
    case.node("node2").runtime = Some(Runtime::Crio);
    *case.objects::<NodeGroup>() = Default::default();
    assert!(case.finds("sets it up for CRI-O").ends_with("manual"));
}

#[test]
fn a_config_map_is_not_copied_unless_all_nodes_were_read() {
    let mut case = mismatch(ON_CRIO);
    case.node("node2").runtime = Some(Runtime::Crio);
    assert!(case.finds("has no ConfigMap").ends_with("safe"));
    case.objects::<Node>().coverage = Default::default();
    assert!(case.finds("has no ConfigMap").ends_with("manual"));
}

#[test]
fn builds_are_not_redirected_unless_all_nodes_were_read() {
    let mut case = crio_only();
    case.objects::<Node>().coverage = Default::default();
    case.is_hindered_by("nodes");
}
