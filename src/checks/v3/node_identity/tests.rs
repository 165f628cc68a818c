use crate::{
    checks::testing::{Case, credential, host, known, minutes_ago},
    model::{Credential, Fact, GENERATED_CONFIGS, NodeRestriction},
};

fn miscased(id: &'static str) -> Case {
    let mut case = Case::healthy(id, "3.7");
    case.host("node2").credential = Fact::Known(credential("Node2"));
    case.node("node2").ready = false;
    case
}

fn issues_a_certificate(case: &Case) -> bool {
    case.steps().iter().any(|step| step.contains("issue "))
}

#[test]
fn only_capitals_in_the_certificate_in_use_are_a_finding() {
    let mut case = miscased("uppercase-node-cn");
    assert_eq!(case.finds("NotReady"), "node2 critical confirmed disruptive");
    case.host("node2").credential = Fact::Known(credential("Other"));
    case.is_silent();
    case.host("node2").credential = Fact::Known(credential("node2"));
    case.host("node2").spare_credentials = vec![credential("Node2")];
    case.is_silent();
}

#[test]
fn a_spare_is_used_only_if_it_is_valid() {
    let flaws: [fn(&mut Credential); 5] = [
        |spare| spare.key_matches = false,
        |spare| spare.signed_by = None,
        |spare| spare.server = "https://elsewhere".into(),
        |spare| spare.certificate.as_mut().unwrap().not_after = minutes_ago(-60),
        |spare| spare.certificate.as_mut().unwrap().groups.clear(),
    ];
    let mut case = miscased("uppercase-node-cn");
    case.host("node2").spare_credentials = vec![credential("node2")];
    assert!(!issues_a_certificate(&case));
    for flaw in flaws {
        case.host("node2").spare_credentials = vec![credential("node2")];
        flaw(&mut case.host("node2").spare_credentials[0]);
        assert!(issues_a_certificate(&case));
    }
}

#[test]
fn only_the_stale_copies_of_that_node_are_retired() {
    let mut case = miscased("uppercase-node-cn");
    let cached = [
        "node-Node2",
        "node-Node2.tgz",
        "node-node2",
        "node-node2/system:node:node2.kubeconfig",
        "node-Node20",
        "node-node1",
    ];
    known(&mut case.host("master1").signer).generated_configs =
        cached.map(|name| format!("{GENERATED_CONFIGS}/{name}")).into();
    let renamed = |case: &Case| {
        case.steps()
            .iter()
            .filter_map(|step| {
                Some(step.split_once("generated-configs/")?.1.split(' ').next()?.to_owned())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(renamed(&case), ["node-Node2", "node-Node2.tgz"]);
    known(&mut case.host("master1").signer)
        .generated_configs
        .push(format!("{GENERATED_CONFIGS}/node-node2/system:node:Node2.kubeconfig"));
    assert_eq!(renamed(&case), ["node-Node2", "node-Node2.tgz", "node-node2"]);
}

#[test]
fn the_master_with_the_serial_file_signs_for_as_long_as_the_inventory_says() {
    let mut case = miscased("uppercase-node-cn");
    case.facts.hosts_mut().insert(0, host("master0"));
    case.with_inventory("openshift_node_cert_expire_days=90", "");
    assert!(
        case.steps().iter().any(|step| step.ends_with("for 90 days, signed on master1")),
        "{:?}",
        case.steps()
    );
    case.make_unreachable("master1");
    case.is_hindered_by("master1 may know the CA's last serial");
    case.options.waived.insert("master1".into());
    case.is_hindered_by("no known master has /etc/origin/master/ca.serial.txt");
}

#[test]
fn nothing_is_signed_while_another_masters_serial_is_unreadable() {
    let mut case = miscased("uppercase-node-cn");
    case.facts.hosts_mut().push(host("master2"));
    known(&mut case.host("master2").signer).last_serial = Fact::Unknown("malformed".into());
    case.is_hindered_by("master2 may know the CA's last serial");
}

#[test]
fn a_master_whose_services_are_unknown_is_not_restarted() {
    let mut case = disabled();
    case.master_config().runs_as_static_pod = true;
    case.host("master1").units = Fact::Unknown("systemctl failed".into());
    case.is_hindered_by("the services of master1 could not be read");
}

#[test]
fn the_toggle_needs_every_node_that_is_not_ready() {
    let mut case = miscased("uppercase-node-cn");
    case.make_unreachable("node1");
    assert_eq!(case.plan().obstacles, [""; 0]);
    case.node("node1").ready = false;
    case.is_hindered_by("--waive node1");
    case.options.waived.insert("node1".into());
    assert_eq!(case.plan().obstacles, [""; 0]);
}

#[test]
fn the_toggle_needs_every_master() {
    let mut case = miscased("uppercase-node-cn");
    case.master_config().master_count = Some(3);
    case.is_hindered_by("masterCount is 3");

    case.facts.hosts_mut().extend([host("master2"), host("master3")]);
    case.make_unreachable("master3");
    case.is_hindered_by("--waive master3");
    case.options.waived.insert("master3".into());
    assert!(
        case.plan().obstacles.is_empty()
            && !case.steps().iter().any(|step| step.starts_with("master3"))
    );

    case.options.waived.insert("master2".into());
    case.is_hindered_by("master1 is the last of 3 masters");
}

#[test]
fn there_is_no_toggle_where_the_plugin_is_off_or_cannot_be_set() {
    let mut case = miscased("uppercase-node-cn");
    assert!(case.plan().loosens());
    case.master_config().node_restriction = NodeRestriction::Disabled { line: 1 };
    assert!(!case.plan().loosens());
    case.master_config().node_restriction = NodeRestriction::ConfiguredElsewhere;
    case.is_hindered_by("admission=keep");
}

fn disabled() -> Case {
    let mut case = Case::healthy("node-restriction-disabled", "3.7");
    case.master_config().node_restriction = NodeRestriction::Disabled { line: 1 };
    case
}

#[test]
fn a_disabled_plugin_is_found_from_3_7_on() {
    let mut case = disabled();
    assert_eq!(case.finds("is off"), "master1 warning confirmed disruptive");
    assert!(case.plan().obstacles.is_empty());
    case.master_config().node_restriction = NodeRestriction::LeftOutOfOrder { line: 1 };
    assert_eq!(case.finds("is off"), "master1 warning confirmed manual");
    case.facts.stated_release = "3.6".parse().ok();
    case.is_silent();
}

#[test]
fn the_plugin_is_not_enabled_while_it_might_lock_a_node_out() {
    let mut case = disabled();
    case.host("node2").credential = Fact::Known(credential("other"));
    case.is_hindered_by("its certificate says system:node:other");

    let mut case = disabled();
    case.host("node2").spare_credentials = vec![credential("Node2")];
    assert!(case.plan().obstacles.is_empty());
    known(&mut case.host("node2").node_config).modified_at = Some(minutes_ago(1));
    case.is_hindered_by("has not been restarted");

    case.make_unreachable("node2");
    case.is_hindered_by("node2 might be locked out");
}

#[test]
fn a_mixed_case_kubeconfig_is_moved_away_only_before_the_upgrade_to_3_10() {
    let mut case = Case::healthy("leftover-node-kubeconfig", "3.7");
    for (host, spare) in [("master1", "MASTER1"), ("node1", "node1"), ("node2", "NODE2")] {
        case.host(host).spare_credentials.push(credential(spare));
    }
    case.facts.upgrade_to = "3.9".parse().ok();
    case.is_silent();
    case.facts.upgrade_to = "3.11".parse().ok();
    assert_eq!(case.finds("bootstrap.kubeconfig"), "node2 warning confirmed disruptive");
    assert_eq!(case.findings()[0].hop, "3.10".parse().ok());
    assert!(case.steps()[0].ends_with("to retired-20200913T122640-system:node:NODE2.kubeconfig"));
    // The masters are upgraded first.
    case.facts.stated_release = "3.10".parse().ok();
    case.finds("bootstrap.kubeconfig");
    known(&mut case.host("node2").node_config).bootstraps = true;
    case.is_silent();
}

#[test]
fn a_spare_with_the_right_name_must_also_work() {
    let faults: [fn(&mut Credential); 4] = [
        |it| it.certificate = None,
        |it| it.key_matches = false,
        |it| it.signed_by = None,
        |it| it.server = "https://old:8443".into(),
    ];
    for spoil in faults {
        let mut case = Case::healthy("leftover-node-kubeconfig", "3.9");
        case.facts.upgrade_to = "3.10".parse().ok();
        let spare = Credential { path: "system-old.kubeconfig".into(), ..credential("node1") };
        case.host("node1").spare_credentials.push(spare);
        case.is_silent();
        spoil(&mut case.host("node1").spare_credentials[0]);
        case.finds("bootstrap.kubeconfig");
    }
}
