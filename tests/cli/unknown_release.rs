//! Inventories that do not name their release, or name an old one, and those that are programs.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::common::Sandbox;

const SCAN: &str = "scan --offline -i hosts";
const JSON: &str = "scan --offline -i hosts -o json";
const LABELS: &str = "m1\nn1 openshift_node_labels=\"{'region': 'infra'}\"";
const GROUPS: &str = "m1 openshift_node_group_name=node-config-master\n\
    n1 openshift_node_group_name=node-config-infra";
const REMOVED: &str = "removed-inventory-variable";
const REFUSED: &str = "inventory-setting-refused";

fn inventory(variables: &str, nodes: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "hosts",
        format!(
            "[OSEv3:children]\nmasters\nnodes\netcd\n[all:vars]\ndeployment_type=origin\n\
             [OSEv3:vars]\n{variables}\n[masters]\nm1\n[etcd]\nm1\n[nodes]\n{nodes}\n"
        ),
    );
    sandbox
}

#[test]
fn a_fault_on_every_possible_release_is_plain() {
    let scan = inventory("openshift_use_flannel=true", LABELS).run(JSON).exits(1);
    assert_eq!(scan.findings(), ["network-provider-conflict openshift_use_flannel"]);
    let finding = scan.finding("network-provider-conflict", "openshift_use_flannel");
    assert_eq!([&finding["severity"], &finding["confidence"]], ["critical", "confirmed"]);
    assert!(finding["releases"].is_null());
}

#[test]
fn a_healthy_inventory_is_silent_and_the_report_says_how_it_was_judged() {
    let scan = inventory("", LABELS).run(SCAN).exits(0).says("No findings");
    scan.says("rules of 3.6 to 3.9, because it has openshift_node_labels").says("--release");
    inventory("", GROUPS).run(SCAN).exits(0).says("No findings").says("possibly 3.10 to 3.11");
}

#[test]
fn a_fault_on_some_releases_names_them_fails_nothing_and_is_not_fixed() {
    let name = "openshift_hosted_metrics_deploy";
    let sandbox = inventory(&format!("{name}=true"), GROUPS);
    let scan = sandbox.run(JSON).exits(0).says("only on 3.11: is set").says("--release");
    let finding = scan.finding(REMOVED, name);
    assert_eq!(finding["releases"], json!(["3.11"]));
    let rating = ["severity", "confidence", "fix"].map(|key| &finding[key]);
    assert_eq!(rating, ["info", "suspected", "manual"]);
    sandbox.run(&format!("apply --offline -i hosts --yes --only {REMOVED}"));
    assert!(sandbox.read("hosts").contains(name));
    sandbox.run(&format!("{SCAN} --release 3.11")).exits(1).never_says("only on");
    sandbox.run(&format!("{SCAN} --release 3.10")).exits(0).says("No findings");
}

#[test]
fn an_inventory_that_suits_no_release_fails() {
    let on_3_10 = "openshift_hosted_registry_storage_kind=nfs";
    let both = inventory(&format!("{on_3_10}\nopenshift_hosted_metrics_deploy=true"), GROUPS);
    both.run(SCAN).exits(1).says("2 warning").says("only on 3.10").says("only on 3.11");
    inventory(on_3_10, GROUPS).run(SCAN).exits(0).says("only on 3.10");
}

#[test]
fn a_tag_or_a_new_variable_tells_the_release() {
    let old = "openshift_hosted_metrics_deploy=true";
    for sign in ["openshift_console_install=true", "oreg_url=mirror:5000/o-${component}:v3.11.0"] {
        let scan = inventory(&format!("{old}\n{sign}"), GROUPS).run(SCAN).exits(1);
        scan.says("possibly 3.11").says(REMOVED).never_says("only on");
    }
    for other in ["oreg_url=mirror:5000/o-${component}:${version}", "osm_image=o:v3.9"] {
        inventory(&format!("{old}\n{other}"), GROUPS).run(SCAN).exits(0);
    }
}

#[test]
fn signs_that_contradict_each_other_rule_nothing_out() {
    let scan = inventory("openshift_console_install=true", LABELS).run(SCAN).exits(0);
    scan.says("possibly 3.6 to 3.11")
        .says("only on 3.10 to 3.11: has no openshift_node_group_name");
}

#[test]
fn a_deployment_type_may_come_from_the_command_line_as_the_release_does() {
    let name = "openshift_deployment_type";
    let sandbox = inventory("", LABELS);
    sandbox.write("hosts", sandbox.read("hosts").replace("deployment_type=origin", ""));
    assert_eq!(sandbox.run(JSON).exits(0).finding(REFUSED, name)["severity"], "info");
    let wrong = inventory(&format!("{name}=okd"), LABELS).run(JSON).exits(1);
    assert_eq!(wrong.finding(REFUSED, name)["severity"], "critical");
}

#[test]
fn an_old_pinned_version_blocks_the_upgrade() {
    let scan = format!("{JSON} --release 3.10 --upgrade-to 3.11");
    let old = inventory("openshift_image_tag=v3.10.0", GROUPS).run(&scan).exits(1).json();
    assert_eq!(old["upgrade"]["verdict"], "no-go");
    assert_eq!(old["upgrade"]["blockers"][0]["subjects"], json!(["openshift_image_tag"]));
    let new = inventory("openshift_image_tag=v3.11.0", GROUPS).run(&scan).exits(0).json();
    assert_eq!(new["upgrade"]["blockers"], json!([]));
}

#[test]
fn the_report_says_that_a_program_was_run() {
    let sandbox = inventory("", LABELS);
    let executable =
        || fs::set_permissions(sandbox.path("hosts"), PermissionsExt::from_mode(0o755));
    executable().unwrap();
    sandbox.run(SCAN).exits(0).never_says("was run");
    sandbox
        .write("hosts", "#!/bin/sh\necho '{\"nodes\": [\"n1\"], \"_meta\": {\"hostvars\": {}}}'");
    executable().unwrap();
    for scan in [SCAN, JSON] {
        sandbox.run(scan).exits(0).says("hosts was run as a program");
    }
}
