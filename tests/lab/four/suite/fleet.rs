//! `scan --contexts` and `scan --fleet`.

use std::net::TcpListener;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{common::Sandbox, gathered::Gathered};

fn verdicts(fleet: &Value) -> Vec<String> {
    let row = |it: &Value| ["name", "verdict"].map(|key| it[key].as_str().unwrap()).join(" ");
    fleet["clusters"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_context_is_scanned_and_a_dead_one_costs_only_its_row() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let servers = [
        ("prod-a", Gathered::with(&[]).serve()),
        ("prod-b", Gathered::with(&["ingress-down"]).serve()),
        ("prod-c", Gathered::with(&["ingress-down"]).serve()),
        ("prod-dead", format!("http://{}", silent.local_addr().unwrap())),
        ("test", "http://127.0.0.1:1".to_owned()),
    ];
    let context =
        |name, cluster| json!({ "name": name, "context": { "cluster": cluster, "user": "u" } });
    let contexts = servers
        .iter()
        .map(|(name, _)| context(*name, *name))
        .chain([context("prod-a/project", "prod-a")]);
    let clusters =
        servers.iter().map(|(name, url)| json!({ "name": name, "cluster": { "server": url } }));
    let kubeconfig = json!({
        "clusters": clusters.collect_vec(), "contexts": contexts.collect_vec(), "users": [{ "name": "u", "user": {} }],
    });
    let sandbox = Sandbox::new();
    sandbox.write(".kube/config", kubeconfig.to_string());
    let scan = |options| sandbox.run(&format!("scan --no-alerts --connect-timeout 3 {options}"));

    let fleet = scan("--contexts prod-* -o json").exits(1).json();
    assert_eq!(
        verdicts(&fleet),
        ["prod-b critical", "prod-c critical", "prod-dead not-read", "prod-a clean"]
    );
    assert_eq!(
        fleet["clusters"][0]["report"]["findings"],
        scan("--context prod-b -o json").json()["findings"]
    );
    assert_eq!(fleet["causes"][0]["clusters"].as_array().unwrap().len(), 2);

    scan("--contexts prod-a,test")
        .exits(3)
        .says("2 clusters: 1 not read, 1 clean.")
        .says("cannot reach");
    scan("--contexts prod-a").exits(0);
    scan("--contexts stage-*").exits(2).says("no context matches stage-*");
    scan("--contexts prod-a -i hosts").exits(2).says("cannot be used with");
    sandbox.run("apply --dry-run --contexts prod-a").exits(2);
}

#[test]
fn each_bundle_of_a_folder_is_a_cluster() {
    let sandbox = Sandbox::new();
    Gathered::with(&[]).write_to(&sandbox, "fleet/sound");
    Gathered::with(&["pool-paused"]).write_to(&sandbox, "fleet/paused");
    sandbox.write("fleet/cut.tar.gz", [0x1f, 0x8b, 8, 0]).write("fleet/README.md", "error: notes");

    let fleet = sandbox.run("scan --fleet fleet -o json").exits(1);
    assert_eq!(verdicts(&fleet.json()), ["cut not-read", "paused warning", "sound clean"]);
    sandbox.write("baseline.json", &fleet.stdout);
    sandbox.run("scan --fleet fleet --baseline baseline.json").exits(3).says("(in the baseline)");
    sandbox.run("scan fleet/paused --baseline baseline.json").exits(2).says("that of one cluster");

    sandbox
        .run("scan --fleet fleet --upgrade-to 4.16 -o markdown")
        .exits(1)
        .says("| paused | 4.15 | NO-GO |");
    sandbox
        .run("scan --fleet fleet --upgrade-to 4.1 --require-go")
        .exits(2)
        .says("no cluster is before 4.1");
    (sandbox.run("scan --fleet fleet -o prometheus").exits(1))
        .says(r#"ocp_fix_scan_complete{cluster="cut"} 0"#)
        .says(r#"ocp_fix_findings{cluster="paused",severity="warning"} 1"#);
}

#[test]
fn a_cluster_with_nothing_to_judge_is_not_clean() {
    let sandbox = Sandbox::new();
    Gathered::with(&[]).write_to(&sandbox, "fleet/sound");
    sandbox.write("fleet/b.log", "hello\n");
    let fleet = sandbox.run("scan --fleet fleet -o json").exits(3);
    assert_eq!(verdicts(&fleet.json()), ["b.log not-read", "sound clean"]);

    sandbox.write("baseline.json", fleet.stdout);
    std::fs::remove_file(sandbox.path("fleet/b.log")).unwrap();
    sandbox.run("scan --fleet fleet").exits(0);
    sandbox.run("scan --fleet fleet --baseline baseline.json").exits(3).says("the baseline has it");
}

#[test]
fn an_acceptance_holds_for_its_own_cluster_and_is_reported_once_nothing_matches() {
    let sandbox = Sandbox::new();
    let other_id = json!({ "spec": { "clusterID": "other" } });
    Gathered::with(&["pool-paused"]).write_to(&sandbox, "fleet/a");
    Gathered::with(&["pool-paused"])
        .patch("clusterversion/version", other_id)
        .write_to(&sandbox, "fleet/b");
    let accept = |pool, more| {
        format!(
            "[[accepted]]\nid = 'mcp-paused'\nsubject = 'machineconfigpool/{pool}'\nreason = 'r'\n{more}\n"
        )
    };
    sandbox.write("ocp-fix.toml", accept("worker", "cluster = 'other'") + &accept("infra", ""));
    let unmatched =
        "mcp-paused is accepted for machineconfigpool/infra, and this scan did not find it";

    let fleet = sandbox.run("scan --fleet fleet -o json").json();
    assert_eq!(verdicts(&fleet), ["a warning", "b clean"]);
    assert_eq!(fleet["unmatched_acceptances"].as_array().unwrap().len(), 1);
    sandbox.run("scan fleet/b").exits(0).says(unmatched);
    sandbox.run("scan fleet/b --skip mcp-paused").never_says(unmatched);
    std::fs::remove_dir_all(sandbox.path("fleet/b/quay-io-okd-content-sha256-0123/cluster-scoped-resources/machineconfiguration.openshift.io")).unwrap();
    sandbox.run("scan fleet/b").never_says(unmatched);
}
