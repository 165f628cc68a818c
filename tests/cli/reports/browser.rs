//! The HTML report as Chromium shows it.

use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{MARKUP_AS_TEXT, scan, with_fleet, with_markup, with_unreadable_host};
use crate::common::Sandbox;

fn open(snapshot: &Value) -> Value {
    let folder = Sandbox::new();
    folder.write("report.html", scan(snapshot, "-o html"));
    let seen = measure(&folder, include_str!("measure.html"));
    for count in ["dead_links", "foreign_elements", "requests"] {
        assert_eq!(seen[count], 0, "{count}");
    }
    assert_eq!(seen["is_too_wide"], false);
    seen
}

/// What a page that frames `report.html` writes down.
fn measure(folder: &Sandbox, page: &str) -> Value {
    folder.write("measure.html", page);
    let shown = assert_cmd::Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg("--dump-dom")
        .arg(folder.path("measure.html"))
        .timeout(Duration::from_secs(120))
        .assert()
        .success();
    let page = String::from_utf8_lossy(&shown.get_output().stdout);
    let (_, rest) = page.split_once(r#"<pre id="seen">"#).unwrap();
    let encoded = percent_encoding::percent_decode_str(rest.split_once('<').unwrap().0);
    serde_json::from_slice(&encoded.collect_vec()).unwrap()
}

fn shows(text: &Value, words: &str) -> bool {
    text.as_str().unwrap().contains(words)
}

#[test]
#[ignore = "needs chromium; tests/run runs it"]
fn three_hosts_show_four_marks_that_differ_without_colour() {
    let mut snapshot = with_unreadable_host("it timed out");
    let hosts = &mut snapshot["facts"]["hosts"];
    *hosts = json!([hosts[0], hosts[1], hosts[3]]);
    let seen = open(&snapshot);
    assert!(shows(&seen["verdict"], "but the scan is not complete"));
    assert_eq!(seen["rows"], 3);
    for (host, id, mark) in [
        ("node3", "uppercase-node-cn", "failed"),
        ("master1", "uppercase-node-cn", "passed"),
        ("node1", "uppercase-node-cn", "not checked"),
        ("node3", "node-restriction-disabled", "not applicable"),
    ] {
        assert_eq!(seen["grid"][format!("{host}.example.com")][id], mark);
    }
    assert_eq!(seen["signs"].as_object().unwrap().values().unique().count(), 4);
    assert!(shows(&seen["folded_text"], "CN=system:node:NODE3.Example.com"));
    assert!(shows(&seen["text"], "+masterKubeConfig: system:node:node3.example.com"));
}

#[test]
#[ignore = "needs chromium; tests/run runs it"]
fn five_hundred_hosts_add_under_three_screens_and_none_is_lost() {
    let mut snapshot = with_unreadable_host("it timed out");
    let height_for_five = open(&snapshot)["height"].as_u64().unwrap();
    let hosts = snapshot["facts"]["hosts"].as_array_mut().unwrap();
    for number in hosts.len()..500 {
        let model = if number % 10 == 0 { 3 } else { 2 };
        let copy = (hosts[model].to_string())
            .replace(&format!("node{model}"), &format!("worker{number}"))
            .replace(&format!("NODE{model}"), &format!("WORKER{number}"));
        hosts.push(serde_json::from_str(&copy).unwrap());
    }
    let seen = open(&snapshot);
    let grid = seen["grid"].as_object().unwrap();
    assert_eq!(grid.len(), 500);
    let marks = grid.values().map(|row| row["uppercase-node-cn"].as_str().unwrap()).counts();
    assert_eq!((marks["failed"], marks["passed"], marks["not checked"]), (50, 448, 1));
    let columns = seen["columns"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
    let has_a_failure = |id| grid.values().any(|row| row[id] == "failed");
    assert_eq!(columns.map(has_a_failure).dedup().collect_vec(), [true, false]);
    assert!(seen["rows"].as_u64().unwrap() < 12);
    let added = seen["height"].as_u64().unwrap() - height_for_five;
    assert!(added < 3 * 700, "{added}");
    assert!(shows(&seen["text"], "CN=system:node:WORKER490.Example.com"));
}

#[test]
#[ignore = "needs chromium; tests/run runs it"]
fn a_clusters_markup_stays_text() {
    let seen = open(&with_markup());
    assert_eq!(seen["grid"][MARKUP_AS_TEXT]["uppercase-node-cn"], "passed");
    assert!(shows(&seen["text"], &format!("/{MARKUP_AS_TEXT}/hosts:27")));
}

#[test]
#[ignore = "needs chromium; tests/run runs it"]
fn a_fleet_is_sorted_and_filtered() {
    let folder = with_fleet();
    folder.write("report.html", folder.run("scan --fleet fleet -o html").exits(1).stdout);
    let marked = r#"a<b id=x>"\"#;
    let expected = json!({
        "at_first": [marked, "b", "c"],
        "by_name_backwards": ["c", "b", marked],
        "with_calico": ["b", marked],
        "causes_with_calico": ["cause-calico-ds-ready-missing"],
        "not_read": ["c"],
        "foreign_elements": 0,
        "requests": 0,
    });
    assert_eq!(measure(&folder, include_str!("measure-fleet.html")), expected);
}
