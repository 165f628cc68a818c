//! The checks that look at masters and nodes too.

use super::{LOOKUP, case, upgraded};
use crate::{
    checks::testing::{Case, known},
    model::{Fact, Located, Node, PASSWORD_FILE, PasswordFile, UnmountedPath},
};

const HTPASSWD: &str = "htpasswd-path-outside-master-dir";
const PROVIDERS: &str = "openshift_master_identity_providers";
const UNMANAGED: &str = "openshift_master_manage_htpasswd=false";
const SELECTOR: &str = "infra-selector-unmatched";

fn located(path: &str) -> Located<String> {
    Located { value: path.to_owned(), line: 7 }
}

fn reading_users_from(mut case: Case, paths: &[&str]) -> Case {
    let file = |(index, path): (usize, &&str)| PasswordFile { index, path: located(path) };
    known(&mut case.host("master1").config_paths).password_files =
        paths.iter().enumerate().map(file).collect();
    case
}

fn provider(kind: &str, path: &str) -> String {
    format!("{PROVIDERS}=[{{'kind': '{kind}PasswordIdentityProvider', 'filename': '{path}'}}]")
}

#[test]
fn a_path_in_the_inventory_is_refused_as_each_release_reads_the_default() {
    let with = |release, manage: &str| {
        case(HTPASSWD, release, &format!("{}\n{manage}", provider("HTPasswd", PASSWORD_FILE)))
    };
    let safe = format!("{PROVIDERS} critical confirmed safe");
    assert_eq!(with("3.11", "").finds("3.11 refuses"), safe);
    assert_eq!(with("3.10", UNMANAGED).finds("3.10 refuses"), safe);
    assert!(upgraded(with("3.9", ""), "3.11").finds("3.11").ends_with("disruptive"));
    with("3.10", "").is_silent();
    with("3.9", UNMANAGED).is_silent();
    with("3.11", "openshift_master_manage_htpasswd=true").is_silent();
    with("3.11", &UNMANAGED.replace("false", LOOKUP)).is_silent();
    case(HTPASSWD, "3.11", &provider("Keystone", "/a")).is_silent();
}

#[test]
fn the_file_is_copied_before_the_inventory_forgets_its_place() {
    let variables = format!("{}\n{UNMANAGED}", provider("HTPasswd", "/etc/users"));
    let with =
        |paths| upgraded(reading_users_from(case(HTPASSWD, "3.9", &variables), paths), "3.10");
    let steps = with(&["/etc/users"]).steps();
    assert_eq!(steps[0], format!("master1: copy /etc/users to {PASSWORD_FILE}"));
    assert!(steps[2].contains("restart") && steps[4].contains("drop the htpasswd"), "{steps:?}");

    assert!(with(&["/etc/users", "other"]).steps().is_empty());
    let mut unread = with(&[]);
    unread.make_unreachable("master1");
    assert!(unread.finds("names the file").ends_with("manual"));
}

#[test]
fn a_stray_file_is_left_to_the_upgrade_if_the_installer_manages_it() {
    let with = |case, path| upgraded(reading_users_from(case, &[path]), "3.11");
    with(case(HTPASSWD, "3.9", ""), "/etc/users").is_silent();
    with(case(HTPASSWD, "3.9", UNMANAGED), "users").is_silent();
    for (case, confidence) in
        [(case(HTPASSWD, "3.10", ""), "confirmed"), (Case::healthy(HTPASSWD, "3.9"), "suspected")]
    {
        let found = with(case, "../users").finds("outside the folders");
        assert_eq!(found, format!("master1 critical {confidence} disruptive"));
    }
}

#[test]
fn a_path_in_the_config_must_be_mounted() {
    let with = |release, path| {
        let mut case = Case::healthy("master-config-path-unmounted", release);
        let path = UnmountedPath { key: "a.b".into(), path: located(path) };
        known(&mut case.host("master1").config_paths).unmounted.push(path);
        case
    };
    assert_eq!(with("3.11", "/var/log/a").finds("outside"), "master1 critical confirmed manual");
    upgraded(with("3.9", "/dev/null"), "3.11").finds("of 3.10 refuses");
    with("3.11", "/dev/null").is_silent();
    with("3.9", "/var/log/a").is_silent();
}

#[test]
fn a_selector_needs_a_schedulable_node_with_its_labels() {
    let stale = "openshift_hosted_infra_selector=region=infra";
    let with_label = |variables: &str, label: &str| {
        let mut case = case(SELECTOR, "3.11", variables);
        case.node("node2").labels.extend(crate::model::parse_labels(label));
        case
    };
    let verdict = |fix| format!("openshift_hosted_infra_selector warning confirmed {fix}");
    let role = "node-role.kubernetes.io/infra=true";
    assert_eq!(with_label("", "").finds("the router and the registry"), verdict("manual"));
    assert_eq!(with_label(stale, role).finds("region=infra"), verdict("safe"));
    with_label("", role).is_silent();
    with_label(stale, "region=infra").is_silent();
    with_label("openshift_web_console_nodeselector={'a': 'b'}", role).finds("the web console");

    let mut cordoned = with_label("", role);
    cordoned.node("node2").unschedulable = true;
    cordoned.finds("no schedulable node");

    for variables in [
        "openshift_hosted_manage_router=false\nopenshift_hosted_manage_registry=no",
        "openshift_hosted_infra_selector=region!=primary",
        &format!("openshift_hosted_infra_selector={LOOKUP}"),
    ] {
        with_label(variables, "").is_silent();
    }
}

#[test]
fn either_the_inventory_or_the_cluster_is_enough_to_judge_a_selector() {
    let offline = |release, node2: &str| {
        let mut case = Case::healthy(SELECTOR, release);
        case.with_inventory("", node2);
        *case.objects::<Node>() = Default::default();
        case.host("master1").master_config = Fact::NotCollected;
        case
    };
    let old_label = "openshift_node_labels=\"{'region': 'infra'}\"";
    assert!(offline("3.11", "").finds("infra=true").contains("suspected"));
    offline("3.9", &format!("{old_label} openshift_schedulable=false")).finds("region=infra");
    offline("3.9", old_label).is_silent();
    offline("3.11", "openshift_node_group_name=node-config-infra").is_silent();
    offline("3.11", "openshift_node_group_name=typo").is_silent();

    let mut live = Case::healthy(SELECTOR, "3.11");
    live.master_config().default_node_selector = "region=primary".into();
    assert!(live.finds("the pods of projects").starts_with("osm_default_node_selector"));
    live.make_unreadable::<Node>();
    live.is_silent();
}

#[test]
fn labels_are_not_moved_while_the_group_that_a_node_runs_in_is_unknown() {
    let with = |release| {
        let mut case = upgraded(Case::healthy("removed-inventory-variable", release), "3.11");
        case.with_inventory("", "openshift_node_labels=\"{'zone': 'a'}\"");
        case.make_unreachable("node2");
        case
    };
    with("3.10").is_hindered_by("without node2");
    let before_node_groups = with("3.9").plan();
    assert!(before_node_groups.obstacles.is_empty() && !before_node_groups.stages.is_empty());
}
