//! The playbook shims under `ansible-playbook`, with a stand-in for openshift-ansible.

use std::fs;

use serde_json::json;

use crate::{
    common::Ran,
    harness::{Lab, NODE_CONFIG},
};

const LOWER_CASE: &str = "system:node:node3.example.com.kubeconfig";

fn play(lab: &Lab, arguments: &str) -> Ran {
    lab.shell(&format!(
        r#"LC_ALL=C.UTF-8 PATH=${{ocp_fix%/*}}:$PATH ansible-playbook -i hosts shims/{arguments}"#
    ))
}

/// Gives the stand-in a playbook that runs `command` on the nodes.
fn upstream(lab: &Lab, playbook: &str, command: &str) {
    let path = lab.path("upstream/playbooks").join(playbook);
    let plays = json!([{ "hosts": "nodes", "gather_facts": false, "tasks": [{ "raw": command }] }]);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, plays.to_string()).unwrap();
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn preflight_fails_until_the_playbooks_have_fixed_the_cluster() {
    let lab = Lab::up("uppercase-ha");
    lab.run("shims shims").exits(0);
    // Like the real playbook, it delivers a lower-case kubeconfig and leaves the node's config alone.
    lab.on("node3", &format!("mv /etc/origin/node/{LOWER_CASE} /root/"));
    upstream(
        &lab,
        "byo/openshift-cluster/redeploy-node-certificates.yml",
        &format!("cp -p /root/{LOWER_CASE} /etc/origin/node/"),
    );
    lab.shell("sed -i s/^openshift_release=v3.7/openshift_release=v3.9/ hosts").exits(0);
    let preflight = "preflight.yml -e ocp_fix_upgrade_to=3.9";
    let remediate =
        "remediate.yml -e ocp_fix_only=uppercase-node-cn -e ocp_fix_choose=admission=keep";

    play(&lab, preflight)
        .exits(2)
        .says("blocker: uppercase-node-cn on node2.example.com")
        .says("blocker: uppercase-node-cn on node3.example.com")
        .never_says("lab-planted-secret");

    let node2 = lab.tree("node2", "/etc/origin");
    let serial = || lab.file("master1", "/etc/origin/master/ca.serial.txt");
    let last_serial = serial();
    let redeploy = "redeploy-node-certificates.yml -e openshift_ansible_dir=upstream --limit Node3.example.com";
    play(&lab, redeploy).exits(0);
    assert!(lab.file("node3", NODE_CONFIG).contains(LOWER_CASE));
    assert!(lab.is_ready("node3"));
    assert_eq!(serial(), last_serial, "the delivered certificate is the one in use");

    play(&lab, &format!("{remediate} --check"))
        .exits(0)
        .says("masterKubeConfig: system:node:node2.example.com.kubeconfig")
        .says("changed=1");
    assert_eq!(lab.tree("node2", "/etc/origin"), node2);

    play(&lab, remediate)
        .exits(0)
        .says("fixed: uppercase-node-cn on node2.example.com")
        .says("changed=1");
    assert!(lab.is_ready("node2"));
    play(&lab, remediate).exits(0).says("changed=0");
    play(&lab, preflight).exits(0);

    lab.on("node1", "mv /root/.ssh/authorized_keys /root/");
    play(&lab, preflight).exits(2).says("cannot vouch for node1.example.com");
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_healthy_cluster_upgrades_and_a_late_node_is_named() {
    let lab = Lab::up("healthy-3.11");
    lab.run("shims shims").exits(0);
    upstream(&lab, "byo/openshift-cluster/upgrades/v3_11/upgrade.yml", "touch /root/upgraded");
    play(&lab, "upgrade.yml -e openshift_ansible_dir=upstream -e ocp_fix_upgrade_to=3.11").exits(0);
    lab.on("node1", "test -e /root/upgraded");
    play(&lab, "wait-for-sync.yml").exits(0);

    lab.on("node2", "systemctl stop lab-sync");
    lab.kubectl("annotate node node2.example.com node.openshift.io/md5sum-");
    play(&lab, "wait-for-sync.yml -e ocp_fix_timeout=1s")
        .exits(2)
        .says("node2.example.com")
        .says("Not every node is synced");
}
