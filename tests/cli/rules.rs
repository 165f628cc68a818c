//! A team's own rules, and the command `rules`.

use std::{env, fs};

use crate::common::Sandbox;

fn with_rule(rule: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("ours/own.md", format!("---\ntitle: t\nseverity: warning\nblocks_upgrade: true\nrules:\n  - {rule}\n---\nText.\n"));
    sandbox
}

#[test]
fn the_scaffold_passes_until_its_rule_is_wrong() {
    let sandbox = Sandbox::new();
    sandbox.run("rules new widget-paused ours").exits(0);
    sandbox.run("rules new widget-paused ours").exits(2).says("exists already");
    sandbox.run("rules new mcp-paused").exits(2).says("built-in");
    sandbox.run("rules new ../x").exits(2);
    sandbox.run("rules check ours").exits(0).says("ok ours/widget-paused.md");
    sandbox
        .run("rules test ours")
        .exits(0)
        .says("fix: set spec.paused")
        .says("2 cases passed, 0 failed");

    let rule = sandbox.read("ours/widget-paused.md");
    let with = |when| {
        sandbox.write(
            "ours/widget-paused.md",
            rule.replace("object.?spec.?paused.orValue(false)", when),
        )
    };
    with("has(object.spec)")
        .run("rules test ours")
        .exits(1)
        .says("FAILED a widget that was never paused");
    with("object.spec.paused")
        .run("rules test ours")
        .exits(1)
        .says("widget-paused.md:10:22: there is no field `paused`");
    with("objekt.spec")
        .run("rules check ours")
        .exits(2)
        .says("ours/widget-paused.md:10:11: there is no variable `objekt`");

    sandbox.write("ours/widget-paused.md", format!("\u{feff}{}", rule.replace('\n', "\r\n")));
    sandbox.run("rules test ours/widget-paused.md").exits(0);
    let cases = sandbox.read("ours/widget-paused.test.yaml");
    sandbox.write(
        "ours/widget-paused.test.yaml",
        cases.split("- name: a widget that").next().unwrap(),
    );
    sandbox.run("rules test ours").exits(1).says("FAILED a look-alike");
}

#[test]
fn a_rule_cannot_read_secrets_run_commands_or_delete_data() {
    let nodes = "objects: {apiVersion: v1, kind: Node}, when: has(object.spec), says: s";
    for (rule, refusal) in [
        (
            "{objects: {apiVersion: v1, kind: Secret}, when: has(object.data), says: s}".to_owned(),
            "they hold secrets",
        ),
        (format!("{{{nodes}, steps: [{{shell: reboot}}]}}"), "unknown field `shell`"),
        (format!("{{{nodes}, steps: [{{delete: true}}]}}"), "cannot delete nodes"),
        (format!("{{{nodes}, steps: [{{set: spec.password, to: x}}]}}"), "may hold a secret"),
        ("{hosts: all, when: host.nope, says: s}".to_owned(), "a host has no `nope`"),
        (
            "{objects: {apiVersion: a.b/v1, kind: C}, when: has(object.a), says: s}".to_owned(),
            "needs `plural`",
        ),
    ] {
        with_rule(&rule)
            .run("scan --demo --remediations ours")
            .exits(2)
            .says("ours/own.md:6:")
            .says(refusal);
    }
}

#[test]
fn a_rule_reads_hosts_and_what_it_could_not_read_is_not_checked() {
    let sandbox = with_rule(
        "{hosts: nodes, when: \"'master' in host.roles && host.masterConfig.nodeRestriction\", says: '{{ host.runtime }}'}",
    );
    let scan = sandbox.run("scan --demo --remediations ours --only own -o json").exits(1);
    assert_eq!(scan.finding("own", "master1.example.com")["summary"], "docker");
    assert_eq!(scan.findings().len(), 1);
    sandbox.write("hosts", "[masters]\nm1\n[nodes]\nm1\n");
    let offline = sandbox.run("scan hosts --remediations ours --only own -o json").exits(0).json();
    assert!(offline["not_checked"].to_string().contains(r#"["own"]"#), "{offline:#}");
}

#[test]
fn a_rule_reads_the_inventory_and_no_secret_of_it() {
    let sandbox = with_rule(
        "{variables: [our_size, our_password], when: \"!blank(vars[name]) && vars[name] != 3\", says: 'is {{ vars[name] }}'}",
    );
    let scan = |variables: &str| {
        sandbox.write("hosts", format!("[masters]\nm1\n[masters:vars]\n{variables}\n"));
        sandbox.run("scan hosts --remediations ours --only own").holds_no_secret()
    };
    scan("our_size=4").exits(1).says("is 4").says("hosts:4");
    scan("our_size=3").exits(0).never_says("our_size");
    scan("our_size={{ lookup('env', 'X') }}").exits(0).says("Not checked").says("needs a lookup");
    scan("our_password=planted-secret").exits(0).says("our_password is a secret");

    let case = |name, value, finds| {
        format!(
            "- {{name: {name}, inventory: \"[masters]\\nm1 our_size={value}\", finds: {finds}}}\n"
        )
    };
    sandbox.write("ours/own.test.yaml", case("four", 4, "[our_size]") + &case("three", 3, "[]"));
    sandbox.run("rules test ours").exits(0).says("2 cases passed");
}

#[test]
fn a_list_that_was_not_read_whole_shows_nothing_missing() {
    let sandbox = with_rule(
        "objects: {apiVersion: v1, kind: Node}
    with: {leases: {apiVersion: coordination.k8s.io/v1, kind: Lease, plural: leases, namespaced: true}}
    when: '!leases.exists(it, it.metadata.name == object.metadata.name)'
    says: it has no lease",
    );
    let list = |items| format!(r#"{{"kind": "List", "items": [{items}]}}"#);
    let node = |name| {
        format!(r#"{{"apiVersion": "v1", "kind": "Node", "metadata": {{"name": "{name}"}}}}"#)
    };
    sandbox.write("saved/all-nodes.json", list([node("a"), node("b")].join(",")));
    let scan = || sandbox.run("scan --from saved --remediations ours --only own -o json");
    assert_eq!(scan().says("leases").findings(), [""; 0]);
    sandbox.write(
        "saved/all-leases.json",
        list(r#"{"metadata": {"name": "a", "namespace": "n"}}"#.to_owned()),
    );
    assert_eq!(scan().findings(), ["own b"]);
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/runbook.json");
    let schema = Sandbox::new().run("rules schema").exits(0).stdout;
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &schema).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == schema, "run UPDATE_DOCS=1 cargo test schema");
}
