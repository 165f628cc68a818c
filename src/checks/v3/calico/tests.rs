use crate::{
    checks::testing::{Case, known},
    model::{Daemon, DaemonSet, NETWORK_MANAGER_UNIT, Node, PodState},
};

const LABEL: &str = "projectcalico.org/ds-ready";

fn unlabelled() -> Case {
    let mut case = Case::healthy("calico-ds-ready-missing", "3.10");
    case.node("node1").labels.remove(LABEL);
    known(&mut case.host("node1").calico).spares_interfaces = false;
    case
}

#[test]
fn the_label_is_required_only_where_the_live_selector_wants_it() {
    let mut case = unlabelled();
    assert_eq!(case.finds("no calico-node pod"), "node1 critical confirmed safe");
    case.daemon(Daemon::Calico).node_selector.insert("zone".into(), "other".into());
    case.is_silent();
    case.daemon(Daemon::Calico).node_selector.clear();
    case.is_silent();
}

#[test]
fn network_manager_is_configured_first_and_only_where_it_runs() {
    let mut case = unlabelled();
    let verbs = |case: &Case| {
        case.steps()
            .iter()
            .map(|step| step.split(' ').nth(1).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(verbs(&case), ["write", "reload", "set", "wait"]);
    known(&mut case.host("node1").units).remove(NETWORK_MANAGER_UNIT);
    assert_eq!(verbs(&case), ["set", "wait"]);
    case.daemon(Daemon::Calico).pull_secrets.push("calico-pull-secret".into());
    assert_eq!(verbs(&case), ["set"], "a missing prerequisite does not block the label");
}

#[test]
fn a_legacy_or_unread_host_is_never_labelled() {
    let mut case = unlabelled();
    known(&mut case.host("node1").calico).has_legacy_unit = true;
    assert_eq!(case.finds("legacy"), "node1 warning confirmed manual");
    case.make_unreachable("node1");
    assert_eq!(case.finds("may run the legacy"), "node1 critical suspected manual");
}

fn prerequisites() -> Case {
    Case::healthy("calico-prerequisite-missing", "3.10")
}

#[test]
fn the_proxy_is_required_only_under_calico() {
    let mut case = prerequisites();
    case.objects::<DaemonSet>().retain(|set| set.namespace != Daemon::ProxyAndDns.namespace());
    assert_eq!(
        case.finds("does not exist"),
        "daemonset/kube-proxy-and-dns/proxy-and-dns critical confirmed manual"
    );
    case.objects::<DaemonSet>().retain(|set| set.namespace != Daemon::Calico.namespace());
    case.is_silent();
}

#[test]
fn the_cidr_is_required_only_in_a_group_in_use() {
    let mut case = prerequisites();
    case.group("node-config-infra").has_cluster_cidr = false;
    case.is_silent();
    case.group("node-config-compute").has_cluster_cidr = false;
    assert_eq!(
        case.finds("cluster-cidr"),
        "configmap/openshift-node/node-config-compute critical confirmed manual"
    );
}

#[test]
fn a_pull_secret_is_required_where_it_is_named_or_needed() {
    let mut case = prerequisites();
    case.with_inventory("calico_image_credentials=planted-secret", "");
    case.is_silent();
    case.daemon_pod(Daemon::Calico, "node1").state = PodState::CannotPull;
    assert_eq!(
        case.finds("inventory's credentials"),
        "secret/kube-system/calico-pull-secret critical confirmed manual"
    );
    assert!(!format!("{:?}", case.findings()).contains("planted"));

    let mut case = prerequisites();
    case.daemon(Daemon::Calico).pull_secrets.push("mine".into());
    assert_eq!(case.finds("does not exist"), "secret/kube-system/mine critical confirmed manual");
}

#[test]
fn a_namespace_without_its_annotation_takes_the_default_selector() {
    let mut case = prerequisites();
    case.daemon_namespace(Daemon::Calico).node_selector = None;
    assert_eq!(
        case.finds("such as master1"),
        "namespace/kube-system critical confirmed disruptive"
    );
    case.master_config().default_node_selector.clear();
    case.is_silent();

    case.make_unreachable("master1");
    case.is_silent();
    case.remove_pods_on("master1");
    assert_eq!(
        case.finds("such as master1"),
        "namespace/kube-system critical suspected disruptive"
    );
}

#[test]
fn somebody_elses_network_manager_file_is_not_overwritten() {
    let mut case = unlabelled();
    known(&mut case.host("node1").calico).has_settings_file = true;
    assert!(case.finds("no calico-node pod").ends_with("manual"));
}

#[test]
fn an_unreadable_daemon_set_is_not_reported_as_missing() {
    let mut case = prerequisites();
    case.objects::<DaemonSet>().retain(|set| set.namespace != Daemon::ProxyAndDns.namespace());
    case.objects::<DaemonSet>().coverage = Default::default();
    case.is_silent();
}

#[test]
fn a_selector_is_not_cleared_unless_all_nodes_were_read() {
    let mut case = prerequisites();
    case.daemon_namespace(Daemon::Calico).node_selector = None;
    case.objects::<Node>().coverage = Default::default();
    assert!(case.finds("such as master1").ends_with("manual"));
}
