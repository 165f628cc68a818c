//! `ocp-fix shims`, and what it writes. `tests/lab/suite/shims.rs` runs the playbooks on a cluster.

mod openstack;
mod playbooks;

use std::{fs, os::unix::fs::PermissionsExt};

use crate::common::Sandbox;

fn write_program(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write(name, format!("#!/bin/bash\n{script}\n"));
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn writes_the_shims_once() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("shims 'new/my shims'").exits(0);
    ran.says("ansible-playbook -i INVENTORY 'new/my shims/preflight.yml'");
    assert_eq!(
        sandbox.read("new/my shims/roles/ocp_fix/tasks/run.yml"),
        include_str!("../../../playbook-shims/roles/ocp_fix/tasks/run.yml")
    );
    let is_executable = |name: &str| {
        let file = sandbox.path("new/my shims").join(name).metadata().unwrap();
        file.permissions().mode() & 0o100 != 0
    };
    assert!(is_executable("inventory/openstack.py"));
    assert!(!is_executable("preflight.yml"));

    sandbox.run("shims 'new/my shims'").exits(0).says("is up to date");
}

#[test]
fn an_edited_file_is_overwritten_only_by_force() {
    let sandbox = Sandbox::new();
    sandbox.write("out/upgrade.yml", "edited").write("out/mine.yml", "mine");

    sandbox.run("shims out").exits(2).says("upgrade.yml").says("--force");
    assert_eq!(sandbox.read("out/upgrade.yml"), "edited");
    assert!(!sandbox.path("out/install.yml").exists());

    sandbox.run("shims out --force").exits(0);
    assert!(sandbox.read("out/upgrade.yml").contains("import_playbook"));
    assert_eq!(sandbox.read("out/mine.yml"), "mine");
}

#[test]
fn a_file_is_no_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "a file");
    sandbox.run("shims out --force").exits(2).says("choose another folder");
}
