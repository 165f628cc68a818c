//! What earlier releases stored. Add a folder for a new format, and never change a sample.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    checks::testing::CATALOG,
    engine::{PlanOptions, Selection, assess},
    journal::{Journal, RunStatus},
    model::{BootstrapToken, ClientCa, Daemon, Facts, Kind, Pod, PodState, Release, Service},
    plan::Preview,
    sources::snapshot,
};

/// Those of the release that wrote format 1.
const CHECKS: &str = include_str!("../../../tests/stored/format-1/checks.txt");

fn format_1() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored/format-1"].iter().collect()
}

fn read_json(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(format_1().join(name)).unwrap()).unwrap()
}

fn load(name: &str) -> Facts {
    snapshot::load(&fs::read_to_string(format_1().join(name)).unwrap(), Path::new(name)).unwrap()
}

fn saved_and_loaded(facts: &Facts) -> Facts {
    snapshot::load(&snapshot::of(facts).unwrap().to_string(), Path::new("saved")).unwrap()
}

/// The findings, the subjects that were not checked, and the steps of the plans, a line for each.
fn summary(facts: &Facts) -> [(&'static str, Vec<String>); 3] {
    let only = CHECKS.lines().map(str::to_owned).collect();
    let assessment = assess(&CATALOG, facts, &Selection { only, ..Selection::default() });
    let findings = assessment
        .findings
        .iter()
        .map(|it| format!("{} {} {} {}", it.id, it.subject, it.severity.name(), it.fix.name()));
    let not_checked = (assessment.not_checked.iter())
        .map(|gap| format!("{}{}", gap.subject, if gap.failed { " (failed)" } else { "" }));
    let mut plans = Vec::new();
    for entry in CATALOG.entries() {
        let id = entry.id();
        let plan = entry.plan(facts, &assessment.findings_of(id), &PlanOptions::default());
        let Preview { stages, restarts, .. } = Preview::from_excerpts(&plan, facts);
        let steps = stages.iter().flat_map(|stage| &stage.tasks).flat_map(|task| &task.steps);
        plans.extend(steps.map(|step| format!("{id}: {}", step.description)));
        plans.extend(restarts.iter().map(|(service, hosts)| {
            format!("{id}: restarts {service} on {}", hosts.iter().join(", "))
        }));
    }
    [
        ("findings", findings.collect()),
        ("not_checked", not_checked.unique().collect()),
        ("plans", plans),
    ]
}

/// What the release that wrote format 1 said, with each change that checks have made on purpose.
fn expected_lines(name: &str) -> BTreeMap<String, Vec<String>> {
    let text = read_json(&format!("expected/{name}.json")).to_string();
    let mut lines: BTreeMap<String, Vec<String>> =
        serde_json::from_str(&text.replace("Ready afresh", "Ready again")).unwrap();
    let mut edit = |part: &str, change: fn(&mut Vec<String>)| change(lines.get_mut(part).unwrap());
    match name {
        // This fix now declines unless a master's service signer was read.
        "3-api" => {
            const ID: &str = "service-serving-cert-stale";
            edit("plans", |all| all.retain(|line| !line.starts_with(ID)));
            edit("findings", |all| {
                for line in all.iter_mut().filter(|line| line.starts_with(ID)) {
                    *line = line.replace("disruptive", "manual");
                }
            });
        }
        // A serving request is now vetted against the Machine, and format 1 has none.
        "4-faults" | "4-faults-to-4.16" => {
            edit("not_checked", |all| all.push("machines".to_owned()))
        }
        // A config is now looked up only for a node that was read. The nodes are still listed.
        "4-forbidden" => {
            edit("not_checked", |all| all.retain(|line| line != "machine configs (failed)"));
        }
        // An APIService's Service that was not gathered is now listed, as a webhook's is.
        "4-must-gather" | "4-must-gather-to-4.16" => {
            edit("not_checked", |all| all.push("service/removed/other".to_owned()));
        }
        _ => {}
    }
    // These fixes now watch the rollout that they start.
    let plans = lines.get_mut("plans").unwrap();
    for (id, wait) in [
        ("mco-rendered-config-missing", "infra-0 is Ready and its state is Done"),
        ("mcp-paused", "every node of pool worker is updated"),
    ] {
        if name.starts_with("4-faults") || (id == "mcp-paused" && name.starts_with("4-must")) {
            plans.push(format!("{id}: wait until {wait}"));
        }
    }
    lines
}

/// In any order.
fn differences(expected: &[String], actual: &[String]) -> Vec<String> {
    let (expected, actual) = (expected.iter().counts(), actual.iter().counts());
    let lines = expected.keys().chain(actual.keys()).unique().sorted();
    let differences = lines.filter(|line| expected.get(*line) != actual.get(*line)).map(|line| {
        format!("{} {line}", if expected.get(line) > actual.get(line) { "lost:" } else { "new: " })
    });
    differences.collect()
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
    for (state, count) in [(format_1(), 14), (format_1().join("api"), 2)] {
        let runs = Journal::list(&state).unwrap();
        assert_eq!(runs.len(), count);
        for run in runs {
            let history = Journal::read(&state, &run).unwrap();
            let text = fs::read_to_string(state.join(format!("runs/{run}.jsonl"))).unwrap();
            let stored: Vec<Value> =
                text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            assert_nothing_lost(&stored[0], &json!(history.header), &run);
            assert_nothing_lost(&json!(stored[1..]), &json!(history.records), &run);
            assert_eq!(history.status, RunStatus::Undone);
            assert!(history.tasks_in_effect().is_empty());
        }
    }
}

#[test]
fn a_snapshot_of_format_1_keeps_all_that_is_not_migrated() {
    let mut stored = read_json("snapshot.json")["facts"].take();
    let cluster = stored["cluster"].as_object_mut().unwrap();
    cluster.retain(|key, _| {
        ["is_foreign", "openshift_release", "kubernetes_version"].contains(&&**key)
    });
    assert_nothing_lost(&stored, &json!(load("snapshot.json")), "facts");
}

/// Each file in `expected` sums up `apply --dry-run -o json` of the release that wrote format 1.
#[test]
fn snapshots_of_format_1_give_the_findings_and_plans_that_they_gave() {
    let (update, mut faults) = (Some(Release::new(4, 16)), Vec::new());
    for (sample, upgrade_to, expected) in [
        ("snapshot", None, "snapshot"),
        ("api/3-api", None, "3-api"),
        ("api/4-faults", None, "4-faults"),
        ("api/4-faults", update, "4-faults-to-4.16"),
        ("api/4-forbidden", None, "4-forbidden"),
        ("api/4-hosted", None, "4-hosted"),
        ("api/4-hosted", update, "4-hosted-to-4.16"),
        ("api/4-must-gather", None, "4-must-gather"),
        ("api/4-must-gather", update, "4-must-gather-to-4.16"),
    ] {
        let migrated = load(&format!("{sample}.json"));
        let saved = saved_and_loaded(&migrated);
        let lines = expected_lines(expected);
        for (format, mut facts) in [(1, migrated), (2, saved)] {
            facts.upgrade_to = upgrade_to;
            for (part, actual) in summary(&facts) {
                let context = format!("{part} of {expected}, read as format {format}");
                faults.extend(
                    differences(&lines[part], &actual).iter().map(|it| format!("{context}: {it}")),
                );
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// No finding shows these without hosts, or they show only in evidence.
#[test]
fn a_snapshot_of_format_1_keeps_what_no_finding_names() {
    let stored = read_json("api/3-api.json")["facts"]["cluster"].take();
    let facts = saved_and_loaded(&load("api/3-api.json"));
    let cx = facts.cx();
    let ca = cx.find::<ClientCa>(&ClientCa::object()).unwrap().unwrap();
    assert_eq!(json!(ca.authorities), stored["authorities"]["known"]);
    let tokens = cx.all::<BootstrapToken>().unwrap().map(|token| &token.name).collect_vec();
    assert_eq!(json!(tokens), stored["bootstrap_tokens"]["known"]);
    let group = cx.node_group("node-config-broken").unwrap().unwrap();
    assert_eq!((group.name.as_str(), group.problem.is_some()), ("node-config-broken", true));

    let console = Service::named_in("openshift-console", "console");
    let console = cx.find::<Service>(&console).unwrap().unwrap();
    assert_eq!(console.serving_secret.as_deref(), Some("console-cert"));
    let users = cx.all_selected::<Pod>(&console.restartable_pods().unwrap()).unwrap();
    let users = users.iter().map(|pod| (&*pod.name, pod.node.as_deref(), pod.owner.is_some()));
    assert_eq!(users.collect_vec(), [("console-a", Some("master1"), true)]);

    // This pod also uses a certificate secret, and format 1 has it in both places.
    let catalog = cx.daemon(Daemon::ServiceCatalog).unwrap().unwrap();
    let pod = catalog.pods["master1"];
    assert!(pod.is_owned_by("DaemonSet") && pod.state == PodState::Crashing);
    assert!(cx.daemon(Daemon::DockerGc).unwrap().is_none());
    assert!(cx.daemon(Daemon::Sdn).is_err());
}

#[test]
fn a_snapshot_is_saved_as_format_2_and_a_newer_one_is_refused_by_name() {
    assert_eq!(snapshot::of(&Facts::default()).unwrap()["ocp_fix_snapshot"], 2);
    for facts in ["{}", "0"] {
        let newer = format!(r#"{{"ocp_fix_snapshot": 3, "facts": {facts}}}"#);
        assert_eq!(
            snapshot::load(&newer, Path::new("a")).unwrap_err().to_string(),
            "a is a snapshot of format 3, and this ocp-fix reads up to 2; use a newer ocp-fix"
        );
    }
}

#[test]
fn damage_in_the_cluster_of_format_1_is_refused_with_its_line() {
    let text = "{\"ocp_fix_snapshot\": 1,\n\"facts\": {\"cluster\": {\"nodes\": 5}}}";
    let error = snapshot::load(text, Path::new("a")).unwrap_err().to_string();
    assert!(error.contains("damaged at line 2"), "{error}");
}

#[test]
fn a_journal_of_a_newer_format_is_refused_by_name() {
    let state = tempfile::tempdir().unwrap();
    fs::create_dir(state.path().join("runs")).unwrap();
    fs::write(state.path().join("runs/a.jsonl"), "{\"ocp_fix_journal\": 99}\n").unwrap();
    let error = Journal::open(state.path(), "a").err().unwrap();
    assert!(
        format!("{error:#}")
            .ends_with("it has format 99, and this ocp-fix reads up to 1; use a newer ocp-fix"),
        "{error:#}"
    );
}
