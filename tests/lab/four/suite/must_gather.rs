//! The layout of a must-gather, and what is missing from one.

use std::fs;

use serde_json::Value;

use crate::{
    common::{Ran, Sandbox},
    gathered::{Gathered, ROOT},
};

const POOLS: &str = "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigpools";

fn paused() -> Sandbox {
    Gathered::with(&["pool-paused"]).write()
}

#[track_caller]
fn finds_the_pause(sandbox: &Sandbox, from: &str) -> Ran {
    let scan = sandbox.run(&format!("scan -o json --from {from}"));
    assert_eq!(scan.findings(), ["mcp-paused machineconfigpool/worker"]);
    scan
}

/// The ids that are not checked for a reason with these words.
fn unchecked(scan: &Ran, words: &str) -> String {
    let report = scan.json();
    let mut gaps = report["not_checked"].as_array().unwrap().iter();
    let gap = gaps.find(|gap| gap["reason"].as_str().unwrap().contains(words));
    gap.unwrap_or_else(|| panic!("no {words:?} in {report:#}"))["ids"].to_string()
}

#[test]
fn it_is_found_from_above_and_from_within_and_beside_a_plugins_folder() {
    let sandbox = paused();
    sandbox.write("gather/plugin/cluster-scoped-resources/core/nodes/other.yaml", "{");
    for from in [".", "gather", ROOT] {
        finds_the_pause(&sandbox, from);
    }
    sandbox.run("collect --from gather --file snapshot.json").exits(0);
    finds_the_pause(&sandbox, "snapshot.json");
    sandbox.run("apply --yes --from gather").exits(2).says("add --dry-run");
}

#[test]
fn a_list_does_for_single_objects_and_both_together_count_once() {
    let sandbox = paused();
    let pool = |name| sandbox.read(&format!("{ROOT}/{POOLS}/{name}.yaml"));
    let items =
        ["master", "worker"].map(|name| serde_yaml::from_str::<Value>(&pool(name)).unwrap());
    let list = serde_yaml::to_string(&serde_json::json!({ "items": items })).unwrap();
    sandbox.write(
        &format!("{ROOT}/{POOLS}.yaml"),
        format!("\u{feff}---\n{list}").replace('\n', "\r\n"),
    );
    finds_the_pause(&sandbox, "gather");
    fs::remove_dir_all(sandbox.path(&format!("{ROOT}/{POOLS}"))).unwrap();
    finds_the_pause(&sandbox, "gather");
}

#[test]
fn ages_count_from_when_it_was_gathered() {
    let sandbox = paused();
    let collected_at = || finds_the_pause(&sandbox, "gather").json()["collected_at"].clone();
    sandbox.write(
        "gather/timestamp",
        "2024-05-01 14:05:00 +0200 CEST m=+0.1\n2024-05-01 14:09:00 +0200 CEST",
    );
    assert_eq!(collected_at(), "2024-05-01T12:05:00Z");
    fs::remove_file(sandbox.path("gather/timestamp")).unwrap();
    assert_eq!(collected_at(), "2024-04-01T09:00:00Z");
}

#[test]
fn what_was_not_gathered_is_not_checked() {
    for (folder, words, id) in [
        (POOLS, "lacks the machineconfigpools", "mcp-paused"),
        (&POOLS.replace("pools", "s"), "lacks the machineconfigs", "mco-rendered-config-missing"),
        ("namespaces/openshift-config", "configmaps of openshift-config", "admin-ack-required"),
        ("cluster-scoped-resources/core", "lacks the nodes", "mco-config-drift"),
        (
            "cluster-scoped-resources/config.openshift.io",
            "lacks the clusterversions",
            "update-stalled",
        ),
    ] {
        let sandbox = Gathered::with(&[]).write();
        fs::remove_dir_all(sandbox.path(&format!("{ROOT}/{folder}"))).unwrap();
        let scan = sandbox.run("scan -o json --from gather").exits(3);
        assert!(unchecked(&scan, words).contains(id), "{}", scan.stdout);
    }
    // A whole must-gather has no folder for what the cluster has none of.
    let scan = Gathered::with(&[]).without("clusterserviceversion/backup.v2.1.0").scan("").exits(0);
    assert!(unchecked(&scan, "no clusterserviceversions").contains("upgradeable-false"));
    assert!(unchecked(&scan, "no certificatesigningrequests").contains("node-csr-pending"));
    assert!(unchecked(&scan, "no validatingwebhook").contains("dead-admission-webhook"));
    assert!(unchecked(&scan, "only the namespaces").contains("pdb-blocks-drain"));
    assert!(unchecked(&scan, "no configmaps of kube-system").contains("policy-set-aside"));

    let scan = Gathered::with(&["dead-webhook", "orphaned-api"]).scan("");
    assert_eq!(scan.findings(), ["aggregated-api-unavailable apiservice/v1.metrics.example.com"]);
    assert!(unchecked(&scan, "this webhook's Service").contains("dead-admission-webhook"));
}

#[test]
fn a_damaged_file_costs_only_the_checks_that_read_it() {
    let aliases = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let laughs = format!("a0: &a0 x\n{}", aliases.collect::<String>());
    for content in ["", "status: [planted-secret", "kind: ClusterOperator\n", &laughs] {
        let sandbox = paused();
        let file = "cluster-scoped-resources/config.openshift.io/clusteroperators/etcd.yaml";
        sandbox.write(&format!("{ROOT}/{file}"), content);
        let scan = finds_the_pause(&sandbox, "gather").holds_no_secret();
        assert!(unchecked(&scan, file).contains("cluster-operator-degraded"));
    }
}

#[test]
fn a_folder_with_no_must_gather_or_with_two_is_refused() {
    let (sandbox, other) = (paused(), paused());
    sandbox
        .write("empty/notes.txt", "")
        .run("scan --from empty")
        .exits(2)
        .says("it has no objects");
    fs::rename(other.path("gather"), sandbox.path("second")).unwrap();
    sandbox.run("scan --from .").exits(2).says("it holds more than one; pass gather/");
}
