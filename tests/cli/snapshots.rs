//! The demo's reports, compared with the files in `snapshots/`. After a change that you meant, run
//! `INSTA_UPDATE=always cargo test --test cli snapshots::` and review the diff.

use insta::assert_snapshot;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::common::Sandbox;

/// JUnit and SARIF list every check, so their snapshots keep only these. They cover evidence with
/// and without a line number, a warning, hosts that pass, and a check that is skipped.
const SAMPLE: [&str; 3] = ["uppercase-node-cn", "uppercase-hostname", "unrecognised-failure"];

fn scan(format: &str) -> String {
    Sandbox::new().run(&format!("scan --demo -o {format}")).exits(1).holds_no_secret().stdout
}

#[test]
fn scan_as_text() {
    assert_snapshot!(scan("text"));
}

#[test]
fn scan_as_markdown() {
    assert_snapshot!(scan("markdown"));
}

#[test]
fn scan_as_junit() {
    let suite = Regex::new(r#"(?s) *<testsuite name="([^"]+)".*?</testsuite>\n"#).unwrap();
    let xml = scan("junit");
    let xml = suite.replace_all(&xml, |found: &Captures| {
        if SAMPLE.contains(&&found[1]) { found[0].to_owned() } else { String::new() }
    });
    // This total grows with each new check.
    let totals = (r#"(<testsuites .*tests=)"\d+""#, r#"$1"[count]""#);
    insta::with_settings!({ filters => vec![totals] }, { assert_snapshot!(xml) });
}

#[test]
fn scan_as_sarif() {
    let keep_sample = |list: &mut Value, id: &str| {
        list.as_array_mut().unwrap().retain(|item| SAMPLE.contains(&item[id].as_str().unwrap()));
    };
    let mut sarif: Value = serde_json::from_str(&scan("sarif")).unwrap();
    keep_sample(&mut sarif["runs"][0]["results"], "ruleId");
    let driver = &mut sarif["runs"][0]["tool"]["driver"];
    keep_sample(&mut driver["rules"], "id");
    assert_eq!(driver["version"], env!("CARGO_PKG_VERSION"));
    driver["version"] = "[version]".into();
    for rule in driver["rules"].as_array_mut().unwrap() {
        assert!(rule["help"]["markdown"].as_str().unwrap().starts_with("## Symptom"));
        rule["help"]["markdown"] = "[runbook]".into();
    }
    assert_snapshot!(format!("{sarif:#}"));
}

#[test]
fn dry_run_as_text() {
    let dry_run = Sandbox::new().run("apply --dry-run --demo").exits(0).holds_no_secret();
    assert_snapshot!(dry_run.stdout);
}
