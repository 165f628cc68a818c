//! The five core fixes on one cluster, while its sync stand-in rewrites what they have changed.

use crate::{
    common::eventually,
    harness::{Lab, MASTER_CONFIG, NODE_CONFIG},
};

const FIXES: [&str; 5] = [
    "calico-ds-ready-missing",
    "crio-node-group-mismatch",
    "etcd-host-in-nodes",
    "node-config-unsynced",
    "uppercase-node-cn",
];

/// ocp-fix never changes the runtime of a node that runs, so the CRI-O fix gets a host that is to be added.
const NEW_HOST: &str =
    "node4.example.com openshift_use_crio=true openshift_node_group_name=node-config-compute";
const SCOPE: &str = "--waive node4.example.com --skip crio-node-group-mismatch:node2.example.com";

/// All that the fixes change, except the file that belongs to the sync pod.
fn state(lab: &Lab) -> Vec<String> {
    vec![
        lab.read("hosts"),
        lab.file("master1", MASTER_CONFIG),
        lab.tree("node1", "/etc/NetworkManager"),
        lab.file("node2", "/etc/sysconfig/origin-node"),
        lab.on("node3", "ls /etc/origin/node/system*"),
        lab.kubectl("get nodes -l projectcalico.org/ds-ready -o name"),
        lab.kubectl("-n openshift-node get configmaps -o name"),
    ]
}

/// The sync pod's work is not undone, so this brings back the two faults that it has cured.
fn break_again(lab: &Lab, locked_out_config: &str) {
    lab.kubectl("annotate node node2.example.com node.openshift.io/md5sum-");
    if lab.file("node3", NODE_CONFIG) != locked_out_config {
        lab.on("node3", &format!("systemctl stop lab-sync; printf %s '{locked_out_config}' >{NODE_CONFIG}; systemctl restart origin-node"));
        eventually("node3 is locked out", || !lab.is_ready("node3"));
    }
}

fn apply_and_undo(lab: &Lab, ids: &[&str]) {
    let before = state(lab);
    let apply = lab
        .run(&format!("apply -i hosts --yes --timeout 90 -o json {SCOPE} --only {}", ids.join(",")))
        .exits(0);
    for id in ids {
        let mut fixes = apply.json()["fixes"].as_array().unwrap().clone().into_iter();
        assert!(fixes.any(|fix| fix["id"] == *id && fix["outcome"] == "fixed"), "{}", apply.stdout);
    }
    if ids.contains(&"uppercase-node-cn") {
        lab.on("node3", "systemctl start lab-sync");
        eventually("the sync pod has replaced the config", || {
            lab.file("node3", NODE_CONFIG).contains(": node.kubeconfig")
        });
        // If the sync pod was first, the run has left the node alone.
        if !apply.stderr.contains("was repaired by something else") {
            lab.run("undo --dry-run").exits(0).says("was replaced by the sync pod");
        }
    }
    assert_ne!(state(lab), before);
    if let [first, _, ..] = ids {
        lab.run(&format!("undo --yes --only {first}")).exits(0);
        lab.run("runs").says("partly undone");
    }
    lab.run("undo --yes").exits(0);
    assert_eq!(state(lab), before);
    lab.run("runs").never_says(" done ").never_says("partly");
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn each_core_fix_is_undone_in_one_run_and_alone() {
    let lab = Lab::up("five-classes");
    lab.shell(&format!("echo {NEW_HOST} >>hosts")).exits(0);
    let locked_out_config = lab.file("node3", NODE_CONFIG);
    apply_and_undo(&lab, &FIXES);
    break_again(&lab, &locked_out_config);
    for id in FIXES {
        apply_and_undo(&lab, &[id]);
    }
}
