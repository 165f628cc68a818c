//! `diff` and `scan --baseline`.

use serde_json::{Value, json};

use crate::{common::Sandbox, gathered::Gathered};

fn ids(changes: &Value, section: &str) -> Vec<String> {
    changes[section]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].as_str().unwrap().to_owned())
        .collect()
}

fn before_and_after() -> Sandbox {
    let sandbox = Sandbox::new();
    Gathered::with(&["pool-paused"]).write_to(&sandbox, "before");
    Gathered::with(&["ingress-down"])
        .without("node/worker-1")
        .at("21:00")
        .write_to(&sandbox, "after");
    sandbox.write("before.json", sandbox.run("scan before -o json").exits(1).stdout);
    sandbox
}

#[test]
fn reports_snapshots_and_must_gathers_give_the_same_changes() {
    let sandbox = before_and_after();
    sandbox.run("collect before --file snapshot.json").exits(0);
    let as_powershell_saves = "\u{feff}".to_owned() + &sandbox.read("before.json");
    sandbox.write(
        "utf16.json",
        Vec::from_iter(as_powershell_saves.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    for before in ["before", "before.json", "snapshot.json", "utf16.json"] {
        let changes = sandbox.run(&format!("diff {before} after -o json")).exits(1).json();
        assert_eq!(
            (ids(&changes, "gone"), ids(&changes, "not_checked")),
            (vec!["mcp-paused".to_owned()], vec![])
        );
        assert!(
            ids(&changes, "new").contains(&"cluster-operator-degraded".to_owned()),
            "{changes:#}"
        );
        let facts = changes["facts"].as_array().unwrap();
        let fact = |area: &str, name: &str| {
            facts.iter().find(|it| it["area"] == area && it["name"] == name).unwrap()
        };
        assert_eq!(fact("nodes", "worker-1")["after"], Value::Null);
        assert_eq!(fact("operators", "ingress")["before"], "4.15.9, healthy");
        assert!(fact("pools", "worker")["before"].as_str().unwrap().contains("paused"));
    }
    sandbox
        .run("diff before.json before")
        .exits(0)
        .says("0 new, 0 worse, 0 gone, 0 not checked, 1 still there. 0 facts changed.");
    sandbox
        .run("diff after before -o markdown")
        .exits(1)
        .says("> The second is older than the first.");
    sandbox.write("cut.json", &sandbox.read("before.json")[..500]);
    sandbox.run("diff cut.json after").exits(2).says("cut.json: it is damaged");
}

#[test]
fn a_report_that_was_saved_again_is_never_taken_for_a_log() {
    let sandbox = before_and_after();
    let text = sandbox.read("before.json");
    let report: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap();
    for (key, value) in &report {
        let mut reordered = report.clone();
        reordered.shift_insert(0, key.clone(), value.clone());
        sandbox.write("again.json", Value::from(reordered).to_string());
        sandbox.run("diff before.json again.json").exits(0).says("1 still there");
    }
    sandbox.write("fenced.json", format!("```json\n{text}```\n"));
    sandbox.run("diff before.json fenced.json").exits(2).says("other text around its JSON");
}

#[test]
fn what_was_not_checked_the_second_time_is_not_gone() {
    let sandbox = before_and_after();
    for options in
        ["--only node-cordoned", "--skip mcp-paused:machineconfigpool/worker", "--limit worker-0"]
    {
        sandbox.write("second.json", sandbox.run(&format!("scan before -o json {options}")).stdout);
        sandbox.run("diff before.json second.json").exits(3).says("0 gone, 1 not checked");
    }
    sandbox.write("verdict.json", sandbox.run("scan after -o json --upgrade-to 4.16").stdout);
    sandbox.run("diff before.json verdict.json").says("0 gone, 1 not checked");
    sandbox
        .write("a.log", "Failed to render configuration for pool worker: bad\n")
        .write("b.log", "hello\n");
    sandbox.run("diff a.log b.log").exits(3).says("0 gone, 1 not checked");

    let resources = "after/quay-io-okd-content-sha256-0123/cluster-scoped-resources";
    for folder in ["machineconfiguration.openshift.io", "core/nodes"] {
        std::fs::remove_dir_all(sandbox.path(&format!("{resources}/{folder}"))).unwrap();
    }
    let changes = sandbox.run("diff before after -o json --fail-on never").exits(3).json();
    assert_eq!(
        (ids(&changes, "gone"), ids(&changes, "not_checked")),
        (vec![], vec!["mcp-paused".to_owned()])
    );
    assert!(
        changes["facts"].as_array().unwrap().iter().all(|it| it["area"] == "operators"),
        "{changes:#}"
    );
}

#[test]
fn only_what_is_new_or_worse_than_the_baseline_fails() {
    let sandbox = before_and_after();
    sandbox.run("scan before --baseline before.json").exits(0).says("1 of them in the baseline");
    sandbox.run("scan before --baseline before.json -o junit").exits(0).never_says("<failure");
    sandbox.run("scan after --baseline before.json").exits(1);
    sandbox.write("verdict.json", sandbox.run("scan before -o json --upgrade-to 4.16").stdout);
    sandbox
        .run("scan before --baseline verdict.json --upgrade-to 4.16 --require-go")
        .exits(1)
        .says("NO-GO");

    let mut report: Value = serde_json::from_str(&sandbox.read("before.json")).unwrap();
    report["findings"][0]["severity"] = json!("info");
    sandbox.write("milder.json", report.to_string());
    sandbox.run("scan before --baseline milder.json").exits(1);
    sandbox.run("diff milder.json before").exits(1).says("1 worse").says("It was info");
    report["cluster"]["id"] = json!("other");
    sandbox.write("other.json", report.to_string());
    sandbox.run("scan before --baseline other.json").exits(2).says("another cluster");
}
