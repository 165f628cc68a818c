//! `ocp-fix.toml`, and a team's own checks.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::common::Sandbox;

const CONFIG: &str = "ocp-fix.toml";
const SCAN_ETCD: &str = "scan --demo --only etcd-host-in-nodes";
const ACCEPT_ETCD: &str = r#"
[[accepted]]
id = "etcd-host-in-nodes"
subject = "ETCD1"
reason = "CHG-12 retires it"
"#;
const MIRROR: &str = "---
title: The mirror refuses a pull
severity: warning
signatures:
  - contains: mirror refused
    pattern: 'on (?<host>\\S+)'
---

Log in to the mirror again.
";

fn with(name: &str, content: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    sandbox
}

#[test]
fn an_accepted_finding_fails_nothing_and_stays_in_every_report() {
    let sandbox = with(CONFIG, &format!("{ACCEPT_ETCD}expires = 2999-01-31"));
    sandbox.run(SCAN_ETCD).exits(0).says("No findings besides 1 accepted.");
    for format in ["text", "markdown", "html", "junit", "sarif"] {
        let ran = sandbox.run(&format!("{SCAN_ETCD} -o {format}")).exits(0);
        ran.says("CHG-12 retires it (until 2999-01-31)").says(CONFIG);
    }
    let report = sandbox.run(&format!("{SCAN_ETCD} -o json")).json();
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["accepted"][0]["subject"], "etcd1.example.com");
    assert_eq!(report["accepted"][0]["reason"], "CHG-12 retires it");
    assert_eq!(report["accepted"][0]["expires"], "2999-01-31");
}

#[test]
fn an_expired_acceptance_counts_again_and_says_so() {
    let sandbox = with(CONFIG, &format!("{ACCEPT_ETCD}expires = '2020-01-31'"));
    for format in ["text", "markdown", "html", "junit", "sarif"] {
        let ran = sandbox.run(&format!("{SCAN_ETCD} -o {format}")).exits(1);
        ran.says("Its acceptance expired after 2020-01-31");
    }
    let report = sandbox.run(&format!("{SCAN_ETCD} -o json")).json();
    assert_eq!(report["findings"][0]["expired_acceptance"]["expires"], "2020-01-31");
    assert_eq!(report["accepted"], json!([]));
}

#[test]
fn apply_leaves_an_accepted_finding_alone_even_when_asked_for_its_check() {
    let inventory = "[OSEv3:children]\nmasters\nnodes\n[masters]\nm\n[nodes]\nm\nA.example.com\nB.example.com\n";
    let sandbox = with("hosts", inventory);
    sandbox.write(
        CONFIG,
        "[[accepted]]\nid = 'uppercase-hostname'\nsubject = 'a.example.com'\nreason = 'DNS has it so'",
    );
    sandbox
        .run("apply -i hosts --offline --release 3.9 --yes --only uppercase-hostname")
        .exits(0)
        .says("DNS has it so");
    assert_eq!(sandbox.read("hosts"), inventory.replace("B.", "b."));
}

#[test]
fn an_acceptance_hides_nothing_from_a_guard() {
    let snapshot = include_str!("../../demo/snapshot.json")
        .replace("system:node:node1.example.com", "system:node:NODE1.example.com");
    let sandbox = with("snapshot.json", &snapshot);
    sandbox.write(
        CONFIG,
        "[[accepted]]\nid = 'uppercase-node-cn'\nsubject = 'node1'\nreason = 'later'",
    );
    sandbox
        .run("apply --dry-run --from snapshot.json --only uppercase-node-cn")
        .exits(1)
        .says("it would lock out node1.example.com");
}

#[test]
fn the_first_config_is_the_only_one() {
    let sandbox = with(".config/ocp-fix/ocp-fix.toml", ACCEPT_ETCD);
    sandbox.run(SCAN_ETCD).exits(0).says(".config/ocp-fix/ocp-fix.toml");
    sandbox.write(CONFIG, "").run(SCAN_ETCD).exits(1);
    sandbox.write("other.toml", ACCEPT_ETCD);
    sandbox.run(&format!("--config other.toml {SCAN_ETCD}")).exits(0);
    sandbox.run("scan --demo --config other.toml").says("--demo --config /");
    sandbox.run("scan --demo --config gone.toml").exits(2).says("gone.toml");
}

#[test]
fn a_config_that_anyone_can_write_must_be_named() {
    let sandbox = with(CONFIG, ACCEPT_ETCD);
    fs::set_permissions(sandbox.path(CONFIG), fs::Permissions::from_mode(0o666)).unwrap();
    sandbox.run(SCAN_ETCD).exits(2).says("anyone can write to it");
    sandbox.run(&format!("{SCAN_ETCD} --config {CONFIG}")).exits(0);
}

#[test]
fn the_command_line_overrides_defaults() {
    let sandbox = with(
        "team/c.toml",
        "[defaults]\ninventory = ['hosts']\nrelease = '3.10'\nfail_on = 'never'\noutput = 'sarif'\nbatch = 3",
    );
    sandbox.write("team/hosts", "[nodes]\na\n").write("other", "[nodes]\nb\n");
    let run = |command: &str| sandbox.run(&format!("{command} --config team/c.toml"));
    assert_eq!(run("scan --demo").exits(0).json()["version"], "2.1.0");
    run("scan --demo --fail-on warning -o text").exits(1).says("OpenShift 3.11");
    run("scan --offline -o text").says("team/hosts").says("OpenShift 3.10");
    run("scan --offline -o text -i other").never_says("team/hosts").says("release unknown");
    // It has no such format, so it keeps its own default.
    run("runs").exits(0).says("No runs.");
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let accepted = |more: &str| format!("{ACCEPT_ETCD}{more}");
    let default = |line: &str| format!("# ours\n[defaults]\n{line}");
    for (config, error) in [
        (default("yes = true"), "3: a config cannot give consent"),
        (default("only = ['a']"), "3: a config cannot give consent"),
        (default("waive = 'a'"), "3: a config cannot give consent"),
        (default("break_lock = true"), "3: a config cannot give consent"),
        (default("fork = 3"), "3: there is no default \"fork\""),
        (default("forks = 0"), "3: invalid value '0'"),
        (default("timeout = 'soon'"), "3: invalid value 'soon'"),
        (default("upgrade-to = 3.10"), "3: put upgrade-to in quotes"),
        (default("context = "), "3: "),
        ("forks = 3".to_owned(), "1: unknown field `forks`"),
        (accepted("until = 2999-01-01"), "6: unknown field `until`"),
        (accepted("expires = '01/02/2999'"), "6: expires is not a day"),
        (ACCEPT_ETCD.replace("etcd-host", "etc-host"), "3: there is no check"),
        (ACCEPT_ETCD.replace("CHG-12 retires it", " "), "5: reason is empty"),
        (ACCEPT_ETCD.replace("subject", "#"), "2: missing field `subject`"),
    ] {
        let ran = with(CONFIG, &config).run("scan --demo").exits(2);
        ran.says(&format!("{CONFIG}:{error}"));
    }
}

#[test]
fn files_saved_on_windows_are_read() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = with(CONFIG, &windows(ACCEPT_ETCD));
    sandbox.run(SCAN_ETCD).exits(0);
    let utf16: Vec<_> = windows(MIRROR).encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("ours/mirror.md", utf16);
    sandbox.run("explain mirror --remediations ours").exits(0).says("Log in to the mirror");
}

#[test]
fn a_teams_check_is_found_explained_and_accepted() {
    let sandbox = with("ours/mirror.md", MIRROR);
    sandbox.write("ours/README.md", "Our checks.");
    sandbox.write("install.log", "mirror refused on a.example.com\n");
    sandbox
        .run("scan --log install.log --remediations ours")
        .exits(1)
        .says("warning mirror: The mirror refuses a pull a.example.com")
        .says("Next: ocp-fix explain mirror --remediations ours");
    sandbox.write(
        CONFIG,
        "[defaults]\nremediations = 'ours'\n[[accepted]]\nid = 'mirror'\nsubject = 'a.example.com'\nreason = 'known'",
    );
    sandbox.run("explain").exits(0).says("The mirror refuses a pull");
    sandbox.run("scan --log install.log").exits(0).says("1 accepted");
}

#[test]
fn a_broken_remediation_is_an_error_that_names_the_file() {
    let adding = |line: &str| MIRROR.replace("signatures:", &format!("{line}\nsignatures:"));
    for (name, text, error) in [
        ("uppercase-node-cn", MIRROR.to_owned(), "a built-in check has the id"),
        ("My Check", MIRROR.to_owned(), "rename it"),
        ("a", "# Notes".to_owned(), "front matter"),
        ("a", "---\ntitle: t\nseverity: info\n---\n".to_owned(), "no signature"),
        ("a", MIRROR.replace("warning", "grave"), "a.md:3:11"),
        ("a", MIRROR.replace("\\S+)", "("), "regex"),
        ("a", adding("caused_by: [nothing]"), "there is no check \"nothing\""),
        ("a", adding("caused_by: [a]"), "cycle"),
    ] {
        let file = format!("ours/{name}.md");
        with(&file, &text).run("explain --remediations ours").exits(2).says(&file).says(error);
    }
    Sandbox::new().run("explain --remediations gone").exits(2).says("gone");
}
