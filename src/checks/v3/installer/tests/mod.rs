mod live;
mod tables;

use crate::{checks::testing::Case, engine::Severity};

const GROUPS: &str = "openshift_node_groups";
const MASTER: &str = "{'name': 'm', 'labels': ['node-role.kubernetes.io/master=true']}";
const INFRA: &str = "{'name': 'i', 'labels': ['node-role.kubernetes.io/infra=true']}";
const LOOKUP: &str = "{{ lookup('env', 'X') }}";

fn case(id: &'static str, release: &str, variables: &str) -> Case {
    let mut case = Case::healthy(id, release);
    case.with_inventory(variables, "");
    case
}

fn upgraded(mut case: Case, target: &str) -> Case {
    case.facts.upgrade_to = target.parse().ok();
    case
}

#[test]
fn each_fault_of_the_node_groups_is_named() {
    let with = |groups: &str| case("node-groups-invalid", "3.10", &format!("{GROUPS}={groups}"));
    for (groups, fault) in [
        ("[]".to_owned(), "no list"),
        (format!("[{MASTER}, {INFRA}, {{'labels': []}}]"), "group 3 has no name"),
        (format!("[{MASTER}, {INFRA}, {{'name': 'a'}}]"), "group 3 has no labels"),
        (format!("[{MASTER}, {INFRA}, {{'name': 'a', 'labels': 'a=b'}}]"), "not a list"),
        (format!("[{MASTER}, {INFRA}, {INFRA}]"), "\"i\" is defined twice"),
    ] {
        assert_eq!(with(&groups).finds(fault), format!("{GROUPS} critical confirmed manual"));
    }
    assert!(with(&format!("[{INFRA}]")).finds("master=true").ends_with("safe"));
    assert!(with(&format!("[{MASTER}]")).finds("infra=true").ends_with("safe"));
    for groups in [&format!("[{MASTER}, {INFRA}, {{'name': 'a', 'labels': []}}]"), LOOKUP, "[{'a"] {
        with(groups).is_silent();
    }
}

#[test]
fn a_rule_that_the_upgrade_leaves_behind_does_not_block_it() {
    let nfs = |release| {
        case("unsupported-configuration", release, "openshift_hosted_registry_storage_kind=nfs")
    };
    let verdict = |case: Case| {
        let [finding] = &case.findings()[..] else { panic!("{:?}", case.findings()) };
        (finding.severity, finding.blocks_upgrade)
    };
    assert_eq!(verdict(nfs("3.10")), (Severity::Critical, true));
    assert_eq!(verdict(upgraded(nfs("3.7"), "3.11")), (Severity::Critical, true));
    assert_eq!(verdict(upgraded(nfs("3.10"), "3.11")), (Severity::Info, false));

    let mut either = nfs("3.10");
    either.facts.stated_release = None;
    assert!(either.finds("only on 3.10").contains("info suspected"));
}

#[test]
fn a_variable_on_many_lines_is_one_finding() {
    let hosts: String = (0..30).map(|n| format!("n{n} openshift_hostname=n{n}\n")).collect();
    let mut case = Case::healthy("removed-inventory-variable", "3.11");
    case.with_inventory_text(&format!("[nodes]\n{hosts}[others]\no openshift_set_node_ip=true\n"));
    assert_eq!(case.finds("first 20 of 30"), "openshift_hostname critical confirmed manual");
    assert_eq!(case.findings()[0].evidence[19].line, Some(21));
}

#[test]
fn a_master_must_be_a_node_under_some_name() {
    let with = |release, nodes: &str| {
        let mut case = Case::healthy("master-not-in-nodes", release);
        case.with_inventory_text(&format!(
            "[masters]\nmaster1\n[lb]\nlb1\n[nodes]\nnode1\n{nodes}"
        ));
        case
    };
    assert_eq!(with("3.10", "").finds("kubelet"), "master1 critical confirmed safe");
    assert_eq!(with("3.9", "").finds("pod network"), "master1 warning confirmed safe");
    assert_eq!((with("3.10", "").steps().len(), with("3.9", "").steps().len()), (2, 1));
    with("3.10", "master1\n[new_masters]\nm2").finds("not in [new_nodes]");
    for nodes in ["master[1:2]", "[nodes:children]\nmasters", "MASTER1"] {
        with("3.10", nodes).is_silent();
    }
}

#[test]
fn ansible_must_suit_the_playbooks_that_will_be_run() {
    let with = |version: &str, release, target| {
        let mut case = upgraded(Case::healthy("ansible-version-unsupported", release), target);
        case.facts.ansible_version = version.parse().ok();
        case
    };
    with("2.2.1.0", "3.6", "").finds("3.6 need 2.2.2 or later");
    with("2.3", "3.6", "3.7").finds("3.7 need 2.3.2");
    with("2.4.2.0", "3.7", "3.9").finds("3.9 need 2.4.3 or later, below 2.8");
    with("2.8", "3.9", "3.11").finds("3.10 need");
    with("2.5.6", "3.11", "").finds("3.11 need 2.5.7");
    for (version, release, target) in [
        ("2.2.2.0", "3.6", ""),
        ("2.7.18", "3.6", "3.11"),
        ("2.10.1", "3.10", "3.11"),
        ("", "3.9", "3.10"),
    ] {
        with(version, release, target).is_silent();
    }
}
