//! What earlier releases stored. Add a folder for a new format, and never change a sample.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    checks::testing::CATALOG,
    engine::{Selection, assess},
    journal::{Journal, RunStatus},
    sources::snapshot,
};

fn format_1() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored/format-1"].iter().collect()
}

/// A later release may add fields, and must lose none.
#[track_caller]
fn assert_nothing_lost(stored: &Value, read: &Value, path: &str) {
    match stored {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            assert_nothing_lost(value, &read[key], &format!("{path}.{key}"))
        }),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            assert_nothing_lost(item, &read[index], &format!("{path}[{index}]"))
        }),
        scalar => assert_eq!(scalar, read, "at {path}"),
    }
}

#[test]
fn journals_of_format_1_open_whole() {
    let runs = Journal::list(&format_1()).unwrap();
    assert_eq!(runs.len(), 14);
    for run in runs {
        let history = Journal::read(&format_1(), &run).unwrap();
        let text = fs::read_to_string(format_1().join(format!("runs/{run}.jsonl"))).unwrap();
        let stored: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_nothing_lost(&stored[0], &json!(history.header), &run);
        assert_nothing_lost(&json!(stored[1..]), &json!(history.records), &run);
        assert_eq!(history.status, RunStatus::Undone);
        assert!(history.tasks_in_effect().is_empty());
    }
}

#[test]
fn a_snapshot_of_format_1_opens_whole_and_gives_its_findings() {
    let path = format_1().join("snapshot.json");
    let facts = snapshot::load(&fs::read_to_string(&path).unwrap(), &path).unwrap();
    let stored: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    assert_nothing_lost(&stored["facts"], &json!(facts), "facts");
    let assessment = assess(&CATALOG, &facts, &Selection::default());
    for id in [
        "calico-ds-ready-missing",
        "crio-node-group-mismatch",
        "etcd-host-in-nodes",
        "node-config-unsynced",
        "uppercase-node-cn",
    ] {
        assert_eq!(assessment.findings_of(id).len(), 1, "{id}");
    }
}

#[test]
fn a_journal_of_a_newer_format_is_refused_by_name() {
    let state = tempfile::tempdir().unwrap();
    fs::create_dir(state.path().join("runs")).unwrap();
    fs::write(state.path().join("runs/a.jsonl"), "{\"ocp_fix_journal\": 99}\n").unwrap();
    let error = Journal::open(state.path(), None).err().unwrap();
    assert!(
        format!("{error:#}")
            .ends_with("it has format 99, and this ocp-fix reads up to 1; use a newer ocp-fix"),
        "{error:#}"
    );
}
