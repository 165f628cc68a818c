//! The layout of a must-gather, and what is missing from one.

use std::fs;

use serde_json::{Value, json};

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
    let list = serde_yaml::to_string(&json!({ "items": items })).unwrap();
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
    assert!(unchecked(&scan, "no services of").contains("dead-admission-webhook"));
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

/// What `oc adm inspect ns/shop` writes for an application whose budget allows no eviction.
fn add_inspected_shop(sandbox: &Sandbox, folder: &str, pod_file: &str) {
    let budget =
        "metadata: {name: web}\nspec: {selector: {}}\nstatus: {expectedPods: 1, currentHealthy: 1}";
    let pod = "metadata: {name: web-0}\nspec: {nodeName: worker-0}";
    let pods = if pod_file == "core/pods" {
        format!("items:\n- {}", pod.replace('\n', "\n  "))
    } else {
        pod.into()
    };
    sandbox
        .write(&format!("{folder}/namespaces/shop/policy/poddisruptionbudgets/web.yaml"), budget);
    sandbox.write(&format!("{folder}/namespaces/shop/{pod_file}.yaml"), pods);
}

#[test]
fn an_applications_namespace_is_read_wherever_it_was_gathered() {
    for (folder, pod_file, from) in [
        (ROOT, "core/pods", "gather"),
        (ROOT, "pods/web-0/web-0", "gather"),
        ("gather/other-image", "core/pods", "gather"),
        ("inspect.local.1", "core/pods", "."),
        ("inspect.local.1", "core/pods", "gather --from inspect.local.1"),
    ] {
        let sandbox = Gathered::with(&[]).write();
        add_inspected_shop(&sandbox, folder, pod_file);
        let scan = sandbox.run(&format!("scan -o json --upgrade-to 4.15 --from {from}")).exits(1);
        assert_eq!(scan.findings(), ["pdb-blocks-drain poddisruptionbudget/shop/web"], "{folder}");
    }
}

#[test]
fn a_few_inspected_objects_are_not_taken_for_all() {
    let sandbox = paused();
    fs::remove_dir_all(
        sandbox.path(&format!("{ROOT}/cluster-scoped-resources/config.openshift.io")),
    )
    .unwrap();
    let scan = finds_the_pause(&sandbox, "gather");
    assert!(unchecked(&scan, "only some of the nodes").contains("mco-config-drift"));
}

#[test]
fn of_two_sources_the_newer_wins_and_the_evidence_names_it() {
    let scan = |paused_at, healthy_at| {
        let sandbox = Gathered::with(&["pool-paused"]).at(paused_at).write();
        sandbox.run("collect --from gather --file paused.json").exits(0);
        let healthy = Gathered::with(&[]).at(healthy_at).write();
        fs::rename(healthy.path("gather"), sandbox.path("healthy")).unwrap();
        sandbox.write("node.log", "nothing of note\n");
        sandbox.run("scan -o json --from paused.json --from healthy --log node.log")
    };
    assert!(scan("20:00", "21:00").exits(0).findings().is_empty());
    let report = scan("21:00", "20:00").exits(1).json();
    let evidence = report["findings"][0]["evidence"][0]["text"].as_str().unwrap();
    assert!(evidence.ends_with("(from paused.json)"), "{evidence}");
}

#[test]
fn sources_of_two_clusters_are_refused() {
    let sandbox = paused();
    let id = json!({ "spec": { "clusterID": "another" } });
    let other = Gathered::with(&[]).patch("clusterversion/version", id).write();
    fs::rename(other.path("gather"), sandbox.path("other")).unwrap();
    sandbox.run("scan --from gather --from other").exits(2).says("are of different clusters");
    fs::rename(
        sandbox.path("other/quay-io-okd-content-sha256-0123"),
        sandbox.path("gather/second"),
    )
    .unwrap();
    sandbox.run("scan --from gather").exits(2).says("it holds two clusters");
    fs::remove_dir_all(sandbox.path("gather/second")).unwrap();
    sandbox.run("collect --demo --file three.json");
    sandbox.run("scan --from gather --from three.json").exits(2).says("one is OpenShift 3");
}

#[test]
fn one_inspected_operator_is_not_taken_for_a_must_gather() {
    let sandbox = Gathered::with(&[]).write();
    let config = format!("{ROOT}/cluster-scoped-resources/config.openshift.io");
    for (plural, name) in [("clusterversions", "version"), ("clusteroperators", "etcd")] {
        let object: Value =
            serde_yaml::from_str(&sandbox.read(&format!("{config}/{plural}/{name}.yaml"))).unwrap();
        sandbox.write(&format!("{config}/{plural}.yaml"), json!({ "items": [object] }).to_string());
    }
    fs::remove_dir_all(sandbox.path(&format!("{config}/clusterversions"))).unwrap();
    let scan = sandbox.run("scan -o json --from gather").exits(3);
    assert!(unchecked(&scan, "only some of the nodes").contains("mco-config-drift"));
}

#[test]
fn a_much_older_source_is_a_doubt() {
    let doubts = |time: &str| {
        let sandbox = Gathered::with(&[]).write();
        let old = Gathered::with(&[]).write();
        old.write("gather/timestamp", format!("{time} +0000 UTC"));
        fs::rename(old.path("gather"), sandbox.path("old")).unwrap();
        let scan = sandbox.run("scan -o json --upgrade-to 4.15 --from gather --from old");
        scan.json()["upgrade"]["doubts"].to_string()
    };
    assert!(doubts("2024-04-01 12:00:00").contains("one --from path is from 2024-04-01"));
    assert!(!doubts("2024-05-01 12:00:00").contains("one --from path"));
}
