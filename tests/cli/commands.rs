//! The command line's contract, on the demo and on bad input.

use std::net::TcpListener;

use serde_json::json;

use crate::common::Sandbox;

#[test]
fn a_finding_has_the_documented_fields() {
    let scan = Sandbox::new().run("scan --demo -o json").exits(1);
    assert_eq!((&scan.json()["schema"], &scan.json()["complete"]), (&json!(1), &json!(true)));
    let mut finding = scan.finding("uppercase-node-cn", "node3.example.com");
    finding["evidence"].as_array_mut().unwrap().truncate(1);
    let expected = json!({
        "id": "uppercase-node-cn", "severity": "critical", "confidence": "confirmed", "subject": "node3.example.com",
        "summary": "NotReady: NodeRestriction rejects its reports", "blocks_upgrade": true, "caused_by": [], "fix": "disruptive",
        "evidence": [{
            "source": "node3.example.com:/etc/origin/node/node-config.yaml", "line": 13,
            "text": "masterKubeConfig: system:node:NODE3.Example.com.kubeconfig",
        }],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(finding[field], *value, "{field}");
    }
}

#[test]
fn selection_and_threshold_narrow_the_result() {
    let run = |options: &str| Sandbox::new().run(&format!("scan --demo -o json {options}"));
    assert_eq!(run("--limit NODE1").findings(), ["calico-ds-ready-missing node1.example.com"]);
    assert_eq!(
        run("--limit 192.0.2.23 --skip uppercase-node-cn:node3").findings(),
        ["node-not-ready node3.example.com", "uppercase-hostname node3.example.com"]
    );
    run("--only uppercase-hostname").exits(1);
    run("--only uppercase-hostname --fail-on critical").exits(0);
    run("--fail-on never").exits(0);
}

#[test]
fn bad_usage_names_the_cause_and_exits_2() {
    let sandbox = Sandbox::new();
    sandbox
        .write("hosts", "[nodes]\na\n")
        .write("empty.json", "")
        .write("future.json", r#"{"ocp_fix_snapshot": 99, "facts": 0}"#);
    let cases = [
        ("scan --offline -i nowhere", "the inventory nowhere does not exist"),
        ("scan --kubeconfig nowhere", "the kubeconfig nowhere does not exist"),
        ("scan --from nowhere", "cannot read the snapshot nowhere"),
        ("scan --from empty.json", "is not a snapshot"),
        ("scan --from future.json", "format 99"),
        ("scan --demo --only nope", "there is no check \"nope\""),
        ("scan --demo --skip nope:x", "there is no check \"nope\""),
        ("scan --demo --limit nope", "no host of this cluster"),
        ("scan --demo --release 1.9", "write it like 3.11"),
        ("scan --demo --upgrade-to 3.7", "older than the running release"),
        ("apply --demo --yes", "add --dry-run"),
        ("apply --offline -i hosts", "pass --yes or --dry-run"),
        ("apply --demo --dry-run --choose admission=off", "it can be: toggle, keep, relief"),
        ("apply --demo --dry-run --choose a=b", "no fix has a choice \"a\""),
        ("resume", "pass --yes"),
        ("undo --yes", "there is no run"),
        ("undo --yes ../x", "`ocp-fix runs` lists them"),
        ("explain nope", "`ocp-fix explain` lists them"),
        ("wait node-config-sync --demo", "nothing to wait for"),
    ];
    for (arguments, words) in cases {
        sandbox.run(arguments).exits(2).says(words);
    }
    assert!(!sandbox.path(".local").exists());
}

fn kubeconfig(port: u16) -> String {
    format!(
        "current-context: a\ncontexts: [{{name: a, context: {{cluster: a, user: a}}}}]\n\
         clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{port}'}}}}]\nusers: [{{name: a, user: {{token: planted-secret}}}}]\n"
    )
}

#[test]
fn an_api_that_cannot_be_used_makes_the_scan_incomplete() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let sound = kubeconfig(silent.local_addr().unwrap().port());
    for (text, words) in [
        (sound.clone(), "no answer within 1 s"),
        (sound.replace("secret}", "secret"), "is not valid in a kubeconfig"),
    ] {
        let scan = Sandbox::new()
            .write("config", text)
            .run("scan --kubeconfig config --no-ssh --connect-timeout 1 -o json");
        assert_eq!(scan.exits(3).says(words).holds_no_secret().json()["complete"], false);
    }
    Sandbox::new()
        .write("config", sound)
        .run("scan --kubeconfig config --context b")
        .exits(2)
        .says("it has: a");
}

#[test]
fn a_snapshot_survives_being_saved_on_windows() {
    let sandbox = Sandbox::new();
    sandbox.run("collect --demo --file plain.json").exits(0);
    let text = format!("\u{feff}{}", sandbox.read("plain.json").replace('\n', "\r\n"));
    sandbox
        .write("bom.json", &text)
        .write("wide.json", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let expected = sandbox.run("scan --demo -o json").json()["findings"].clone();
    for name in ["plain", "bom", "wide"] {
        assert_eq!(
            sandbox.run(&format!("scan --from {name}.json -o json")).json()["findings"],
            expected
        );
    }
}

#[test]
fn a_fact_that_a_snapshot_lacks_is_not_checked() {
    let sandbox = Sandbox::new();
    sandbox.run("collect --demo --file snapshot.json").exits(0);
    sandbox.write(
        "snapshot.json",
        sandbox
            .read("snapshot.json")
            .replace("\"daemonsets.extensions\"", "\"of_a_later_release\""),
    );
    let scan = sandbox
        .run("scan --from snapshot.json --only calico-ds-ready-missing -o json")
        .exits(0)
        .json();
    assert_eq!(scan["not_checked"][0]["subject"], "daemonset/kube-system/calico-node");
    assert_eq!(scan["not_checked"][0]["ids"], json!(["calico-ds-ready-missing"]));
}

#[test]
fn explain_and_completions_need_no_cluster() {
    let sandbox = Sandbox::new();
    sandbox.run("explain").exits(0).says("uppercase-node-cn critical");
    sandbox.run("explain uppercase-node-cn").exits(0).says("## Fix by hand");
    sandbox.run("explain pending CSRs").exits(0).says("Next: ocp-fix explain node-csr-pending");
    let found = sandbox.run("explain pending CSRs -o json").exits(0).json();
    assert_eq!(found["checks"][0]["id"], "node-csr-pending");
    sandbox.run("explain node-csr-pendign").exits(2).says("there is no check");
    sandbox.run("explain banana bread").exits(2).says("no runbook matches");
    sandbox.run("completions bash").exits(0).says("--dry-run");
}
