//! Scans, logins and locks on a real API server.

use std::{collections::BTreeSet, fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::json;

use crate::{
    common::{BINARY, eventually},
    harness::Lab,
};

const LOCK: &str = "-n kube-system lease/ocp-fix-lock";
const ACKS: &str = "-n openshift-config configmap/admin-acks";

/// Scans live, from a must-gather of the same state, and from that as an archive. Gives the ids.
#[track_caller]
pub fn same_in_a_must_gather(lab: &Lab, options: &str) -> BTreeSet<String> {
    fs::remove_dir_all(lab.home.path("gather")).ok();
    lab.script("must-gather", &["gather"]).exits(0);
    let mut tar = Command::new("tar");
    assert!(
        tar.args(["czf", "gather.tar.gz", "gather"])
            .current_dir(lab.home.path(""))
            .status()
            .unwrap()
            .success()
    );
    let scan = |from: &str| lab.run(&format!("scan -o json {options} {from}")).exits(1).json();
    let live = scan("");
    for from in ["--from gather", "--from gather.tar.gz"] {
        let gathered = scan(from);
        assert_eq!(gathered["findings"], live["findings"], "{from}");
        assert_eq!(gathered["complete"], true, "{gathered:#}");
    }
    let findings = live["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["id"].as_str().unwrap().to_owned()).collect()
}

/// Creates the account and the roles that `ocp-fix role` prints, and the kubeconfig `reader`. Gives its token.
pub fn reader_token(lab: &Lab) -> String {
    lab.merge("---\n{apiVersion: v1, kind: Namespace, metadata: {name: openshift-monitoring}}");
    lab.home.write("roles.yaml", lab.run("role").exits(0).stdout);
    lab.kubectl("create -f roles.yaml");
    let token = lab.kubectl("create token ocp-fix").trim().to_owned();
    lab.log_in("reader", json!({ "token": token }));
    eventually("the role is in force", || {
        lab.run("scan --kubeconfig reader -o json").json()["complete"] == true
    });
    token
}

#[test]
#[ignore = "needs the lab"]
fn every_fault_is_found_live_and_in_a_must_gather() {
    let lab = Lab::up(&[]);
    let healthy = lab.run("scan -o json --upgrade-to 4.16").exits(0).json();
    assert_eq!((&healthy["findings"], &healthy["not_checked"]), (&json!([]), &json!([])));
    lab.run("scan").exits(0).says("OpenShift 4.15, id 0b5c1a52").never_says("Hosts");

    let faults = [
        "ingress-down",
        "pool-paused",
        "rendered-config-deleted",
        "config-drift",
        "os-update-fails",
    ];
    lab.script("break", &faults).exits(0);
    lab.script("break", &["not-ready-for-4.16", "unsigned-release"]).exits(0);
    let ids = same_in_a_must_gather(&lab, "--upgrade-to 4.16");
    let expected = [
        "admin-ack-required",
        "cluster-operator-degraded",
        "mco-config-drift",
        "mco-os-update-fails",
        "mco-rendered-config-missing",
        "mcp-paused",
        "release-signature-unverified",
        "removed-api-in-use",
        "update-in-progress",
        "update-stalled",
        "upgradeable-false",
    ];
    assert_eq!(Vec::from_iter(ids), expected);
    logins_of_every_kind_see_the_same(&lab);
}

fn logins_of_every_kind_see_the_same(lab: &Lab) {
    let token = reader_token(lab);
    let credential = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
        "status": { "token": token },
    });
    let plugin =
        lab.home.write("plugin", format!("#!/bin/sh\necho '{credential}'\n")).path("plugin");
    fs::set_permissions(&plugin, fs::Permissions::from_mode(0o700)).unwrap();
    let exec = json!({ "apiVersion": credential["apiVersion"], "command": plugin, "interactiveMode": "Never" });
    lab.log_in("by-plugin", json!({ "exec": exec }));

    let scan = |login: &str| lab.run(&format!("scan -o json --kubeconfig {login}"));
    let all = scan(".kube/config").json();
    for login in ["reader", "by-plugin"] {
        let report = scan(login).never_says(&token).json();
        assert_eq!((&report["findings"], &report["not_checked"]), (&all["findings"], &json!([])));
    }
    let ack = "apply --yes --only admin-ack-required --kubeconfig reader";
    lab.run(ack).exits(1).says("forbidden");

    lab.log_in("expired", json!({ "token": "planted-secret" }));
    scan("expired").exits(3).says("log in again").holds_no_secret();
    lab.kubectl("create serviceaccount nobody");
    lab.log_in("nobody", json!({ "token": lab.kubectl("create token nobody").trim() }));
    scan("nobody").exits(3).says("cannot get resource \\\"clusterversions").never_says("calico");
}

#[test]
#[ignore = "needs the lab"]
fn a_gate_is_opened_only_on_request_and_one_run_works_at_a_time() {
    let lab = Lab::up(&["not-ready-for-4.16", "pool-paused", "cordoned"]);
    let untouched = lab.object("clusterversion/version");
    lab.run("apply --yes --upgrade-to 4.16")
        .exits(0)
        .says("add --only mcp-paused to consent")
        .says("ask for it with --only admin-ack-required");
    not_even_a_person_is_offered_the_ack(&lab);

    let acknowledged = round_trip(&lab, "admin-ack-required", ACKS, || ());
    let (shown, set) =
        (acknowledged.find("Kubernetes 1.29"), acknowledged.find("set data.ack-4.15"));
    assert!(shown.is_some() && shown < set, "{acknowledged}");
    assert_eq!(lab.object("clusterversion/version"), untouched);

    the_lease_and_the_cluster_id_guard_a_run(&lab);
}

/// Gives what `apply` said as it worked.
#[track_caller]
pub fn round_trip(lab: &Lab, id: &str, object: &str, while_fixed: impl FnOnce()) -> String {
    let (scan, apply) =
        (format!("scan --fail-on info --only {id}"), format!("apply --yes -o json --only {id}"));
    // A controller may be writing the status.
    let settings = || {
        let mut settings = lab.object(object);
        settings["status"].take();
        settings
    };
    let before = settings();
    lab.run(&scan).exits(1);
    let applied = lab.run(&apply).exits(0);
    assert_ne!(settings(), before);
    lab.run(&scan).exits(0);
    assert_eq!(lab.run(&apply).exits(0).json()["changed"], false);
    while_fixed();
    lab.run("undo --yes").exits(0);
    assert_eq!(settings(), before);
    lab.try_kubectl(&format!("get {LOCK}")).says("not found");
    applied.stderr
}

fn not_even_a_person_is_offered_the_ack(lab: &Lab) {
    let mut command = Command::new(BINARY);
    command.args(["apply", "--interactive", "--skip", "mcp-paused", "--skip", "node-cordoned"]);
    command.env_clear().env("HOME", lab.home.path("")).current_dir(lab.home.path(""));
    let shown = rexpect::session::spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap();
    assert!(shown.contains("a statement in your name"), "{shown}");
    assert!(lab.object(ACKS).get("data").is_none());
}

fn the_lease_and_the_cluster_id_guard_a_run(lab: &Lab) {
    // A run that waits at its first step holds the lock, and keeps it when it is killed.
    let mut command = Command::new(BINARY);
    command.args([
        "apply",
        "--interactive",
        "--only",
        "admin-ack-required",
        "--state-dir",
        "other",
    ]);
    command
        .env_clear()
        .env("HOME", lab.home.path(""))
        .env("TERM", "xterm")
        .current_dir(lab.home.path(""));
    let mut first = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    assert!(first.exp_string("quit").unwrap().contains("Move their callers first"));
    first.send_line("jj").unwrap();
    first.exp_string("[y/n]").unwrap();
    lab.kubectl(&format!("get {LOCK}"));
    let apply = "apply --yes --only node-cordoned";
    lab.run(apply).exits(1).says("lease/kube-system/ocp-fix-lock is held by run");
    first.process_mut().kill(rexpect::process::Signal::SIGKILL).unwrap();
    lab.run(apply).exits(1).says("pass --break-lock");
    lab.run("resume --yes --state-dir other").exits(0);
    lab.try_kubectl(&format!("get {LOCK}")).says("not found");

    let lease = "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ocp-fix-lock}}";
    lab.home.write("lease.yaml", format!("---\n{lease}"));
    lab.kubectl("create -n kube-system -f lease.yaml");
    lab.run(&format!("{apply} --break-lock")).exits(0).says("Breaking the lock");

    lab.kubectl(r#"patch clusterversion version --type merge -p '{"spec":{"clusterID":"other"}}'"#);
    lab.run("undo --yes").exits(1).says("lead to another cluster");
}
