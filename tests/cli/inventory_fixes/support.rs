use std::fs;

use crate::common::Sandbox;

pub const SCAN: &str = "scan --offline -i hosts -o json";

/// A 3.11 inventory with `variables`, and with `nodes` after its master and its infra node.
pub fn inventory(variables: &str, nodes: &str) -> String {
    format!(
        "# Ours.\n[OSEv3:children]\nmasters\netcd\nnodes\n[all:vars]\nopenshift_deployment_type=origin\n\
         [OSEv3:vars]\nopenshift_release=\"3.11\"\noreg_auth_password=planted-secret\n{variables}\n\
         [masters]\nm1\n\n[etcd]\nm1\ne1\n\n\
         [nodes]\nm1 openshift_node_group_name=node-config-master\ni1 openshift_node_group_name=node-config-infra\n{nodes}\n"
    )
}

pub fn with_hosts(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("hosts", text);
    sandbox
}

pub fn findings(text: &str) -> Vec<String> {
    with_hosts(text).run(SCAN).holds_no_secret().findings()
}

/// Fixes the only finding, sees that a second run does nothing, and undoes it. Returns the fixed text.
#[track_caller]
pub fn round_trip(text: &str, finding: &str, options: &str) -> String {
    round_trip_among(text, finding, "", options)
}

/// The same, for the only finding that `selection` leaves.
#[track_caller]
pub fn round_trip_among(text: &str, finding: &str, selection: &str, options: &str) -> String {
    let (scan, options) = (format!("{SCAN} {selection}"), format!("{selection} {options}"));
    let sandbox = with_hosts(text);
    assert_eq!(sandbox.run(&scan).exits(1).findings(), [finding]);
    sandbox
        .run(&format!("apply --offline -i hosts --dry-run {options}"))
        .exits(0)
        .says("@@ line")
        .holds_no_secret();
    assert_eq!(sandbox.read("hosts"), text);

    let apply = format!("apply --offline -i hosts --yes -o json {options}");
    assert_eq!(
        sandbox.run(&apply).exits(0).holds_no_secret().json()["fixes"][0]["outcome"],
        "fixed"
    );
    let fixed = sandbox.read("hosts");
    sandbox.run(&scan).exits(0);
    assert_eq!(sandbox.run(&apply).exits(0).json()["changed"], false);
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.read("hosts"), text);
    let names: Vec<_> = fs::read_dir(sandbox.path(""))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    assert_eq!(names.len(), 2, "only the inventory and the state folder: {names:?}");
    fixed
}
