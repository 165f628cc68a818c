//! What the release archive holds beside the binary: plugin names and man pages.

use std::{os::unix::fs::symlink, process::Command};

use crate::common::{BINARY, Ran, Sandbox};

fn run_as(name: &str, arguments: &str) -> Ran {
    let sandbox = Sandbox::new();
    symlink(BINARY, sandbox.path(name)).unwrap();
    Command::new(sandbox.path(name))
        .args(arguments.split(' '))
        .current_dir(sandbox.path(""))
        .env_clear()
        .output()
        .unwrap()
        .into()
}

#[test]
fn commands_read_as_they_are_typed() {
    for (name, typed) in
        [("oc-fix", "oc fix"), ("kubectl-fix", "kubectl fix"), ("ocp-fix-renamed", "ocp-fix")]
    {
        run_as(name, "--help").exits(0).says(&format!("{typed} apply --dry-run --demo"));
        run_as(name, "scan --typo").exits(2).says(&format!("Usage: {typed} scan"));
        run_as(name, "explain typo").exits(2).says(&format!("`{typed} explain`"));
        run_as(name, "scan --demo").exits(1).says(&format!("{typed} apply --dry-run --demo"));
    }
}

#[test]
fn commands_have_man_pages() {
    let sandbox = Sandbox::new();
    sandbox.run("man share/man1").exits(0);
    assert!(sandbox.read("share/man1/ocp-fix.1").contains(r"ocp\-fix\-scan(1)"));
    assert!(sandbox.read("share/man1/ocp-fix-scan.1").contains(r"\-\-fail\-on"));

    sandbox.run("man share/man1/ocp-fix.1").exits(2).says("choose another folder");
}
