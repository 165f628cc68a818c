//! The inventory wrapper, around a script that prints what openshift-ansible's does.

use std::process::Command;

use serde_json::{Value, json};

use super::write_program;
use crate::common::{Ran, Sandbox};

/// Runs the wrapper around `script`, or around none.
fn wrap(script: Option<&str>) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.run("shims .").exits(0);
    if let Some(script) = script {
        write_program(&sandbox, "upstream.py", script);
    }
    let python = std::env::var("PYTHON").unwrap_or("python3".to_owned());
    Command::new(python)
        .args(["inventory/openstack.py", "--list"])
        .current_dir(sandbox.path(""))
        .env("OCP_FIX_OPENSTACK_INVENTORY", "upstream.py")
        .output()
        .unwrap()
        .into()
}

fn wrap_inventory(inventory: &Value) -> Value {
    wrap(Some(&format!("echo '{inventory}'"))).exits(0).json()
}

fn inventory(etcd: &[&str], nodes: &[&str]) -> Value {
    json!({
        "OSEv3": { "hosts": ["app-0", "cns-0", "infra-0", "lb-0", "master-0", etcd[0]], "vars": { "a": 1 } },
        "nodes": { "hosts": nodes },
        "openstack_nodes": { "hosts": nodes },
        "etcd": { "hosts": etcd },
        "masters": { "hosts": ["master-0"] },
        "openstack_infra_nodes": { "hosts": ["infra-0"] },
        "openstack_compute_nodes": { "hosts": ["app-0"] },
        "openstack_cns_nodes": { "hosts": ["cns-0"] },
        "lb": { "hosts": ["lb-0"] },
        "localhost": { "ansible_connection": "local" },
        "_meta": { "hostvars": { "app-0": { "openshift_node_group_name": null } } },
    })
}

const NODES: [&str; 4] = ["master-0", "infra-0", "app-0", "cns-0"];

#[test]
#[ignore = "needs Python; tests/run runs it"]
fn dedicated_etcd_hosts_leave_nodes_and_nothing_else_changes() {
    let before = inventory(&["etcd-0"], &[&NODES[..], &["etcd-0"]].concat());
    assert_eq!(wrap_inventory(&before), inventory(&["etcd-0"], &NODES));
}

#[test]
#[ignore = "needs Python; tests/run runs it"]
fn a_sound_inventory_passes_through() {
    for etcd in ["etcd-0", "master-0", "infra-0"] {
        let sound = inventory(&[etcd], &NODES);
        assert_eq!(wrap_inventory(&sound), sound);
    }
}

#[test]
#[ignore = "needs Python; tests/run runs it"]
fn a_script_that_gives_no_inventory_is_explained() {
    for (script, advice) in [
        (None, "name the inventory script in OCP_FIX_OPENSTACK_INVENTORY"),
        (Some("exit 1"), "check the OpenStack credentials"),
        (Some("echo oops"), "printed no OpenShift inventory"),
        (Some("echo []"), "printed no OpenShift inventory"),
        (Some("echo {}"), "printed no OpenShift inventory"),
    ] {
        let ran = wrap(script).exits(1).says(advice).never_says("Traceback");
        assert_eq!(ran.stdout, "");
    }
}
