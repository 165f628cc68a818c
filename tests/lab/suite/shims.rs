//! The playbook shims under `ansible-playbook`, with a stand-in for openshift-ansible.

use std::fs;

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

/// Like the real playbook, it delivers a lower-case kubeconfig and leaves the node's config alone.
fn stand_in_for_redeploy(lab: &Lab) {
    lab.on("node3", &format!("mv /etc/origin/node/{LOWER_CASE} /root/"));
    let folder = lab.path("upstream/playbooks/byo/openshift-cluster");
    fs::create_dir_all(&folder).unwrap();
    let playbook = format!(
        "- hosts: nodes\n  gather_facts: false\n  tasks:\n    - raw: cp -p /root/{LOWER_CASE} /etc/origin/node/\n"
    );
    fs::write(folder.join("redeploy-node-certificates.yml"), playbook).unwrap();
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn preflight_fails_until_the_playbooks_have_fixed_the_cluster() {
    let lab = Lab::up("uppercase-ha");
    lab.run("shims shims").exits(0);
    stand_in_for_redeploy(&lab);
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
    assert_eq!(
        serial(),
        last_serial,
        "the delivered certificate is the one in use"
    );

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
    play(&lab, preflight)
        .exits(2)
        .says("cannot vouch for node1.example.com");
}
