//! No planted secret reaches any output. `OCP_FIX_SEED=N` tries other cases.

#[path = "../common/planted.rs"]
mod planted;

use fastrand::Rng;
use serde_json::json;

use crate::common::Sandbox;

const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];

fn rng() -> Rng {
    Rng::with_seed(std::env::var("OCP_FIX_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// Every report and the snapshot, each with its traces and errors.
fn outputs(sandbox: &Sandbox, sources: &str, formats: &[&str]) -> Vec<String> {
    let scans = formats.iter().map(|format| format!("scan -o {format}"));
    let commands = scans.chain(["collect --file snapshot.json".to_owned()]);
    let run = |command| sandbox.run(&format!("{command} -vv {sources}")).unwrapped();
    let mut outputs: Vec<_> = commands.map(run).collect();
    outputs.extend(std::fs::read_to_string(sandbox.path("snapshot.json")));
    outputs
}

#[track_caller]
fn assert_hidden(outputs: &[String], planted: &[planted::Planted]) {
    let is_shown = |trace: &str| outputs.iter().any(|output| output.contains(trace));
    let leaks = planted.iter().filter(|it| is_shown(&it.trace)).map(|it| &*it.text);
    let leaks: Vec<_> = leaks.collect();
    assert!(leaks.is_empty(), "{} of {} leak:\n{}", leaks.len(), planted.len(), leaks.join("\n"));
}

#[test]
fn none_leaves_a_log() {
    let (mut rng, sandbox) = (rng(), Sandbox::new());
    let planted: Vec<_> = (0..120).map(|_| planted::message(&mut rng)).collect();
    let mut sources = "--offline".to_owned();
    for (file, cases) in planted.chunks(10).enumerate() {
        let failure = |(number, it): (usize, &planted::Planted)| {
            let result = match rng.u8(..3) {
                0 => json!({ "msg": it.text }),
                1 => json!({ "msg": "non-zero return code", "stderr": it.text }),
                _ => json!({ "stdout": it.text }),
            };
            format!("TASK [step] ***\nfatal: [h{file}-{number}]: FAILED! => {result}\n\n")
        };
        let log: String = cases.iter().enumerate().map(failure).collect();
        sandbox.write(&format!("{file}.log"), log);
        sources += &format!(" --log {file}.log");
    }
    let outputs = outputs(&sandbox, &sources, &FORMATS);
    assert_hidden(&outputs, &planted);
    assert!(outputs.iter().filter(|it| it.contains("********")).count() > FORMATS.len());
}

#[test]
fn none_leaves_the_condition_of_an_operator() {
    let (mut rng, sandbox) = (rng(), Sandbox::new());
    let planted: Vec<_> = (0..120).map(|_| planted::message(&mut rng)).collect();
    let operator = |(number, it): (usize, &planted::Planted)| {
        json!({
            "apiVersion": "config.openshift.io/v1", "kind": "ClusterOperator",
            "metadata": { "name": format!("operator-{number}") },
            "status": { "conditions": [{
                "type": "Degraded", "status": "True", "message": it.text,
                "lastTransitionTime": "2020-01-01T00:00:00Z",
            }]},
        })
    };
    let items: Vec<_> = planted.iter().enumerate().map(operator).collect();
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": items });
    sandbox.write("operators.json", list.to_string());
    let outputs = outputs(&sandbox, "--from operators.json --release 4.14", &FORMATS);
    assert_hidden(&outputs, &planted);
    assert!(outputs.iter().filter(|it| it.contains("********")).count() > FORMATS.len());
}

#[test]
fn none_leaves_a_broken_inventory() {
    let mut rng = rng();
    for (template, format) in planted::INVENTORIES.iter().zip(FORMATS.iter().cycle()) {
        let (trace, sandbox) = (planted::trace(&mut rng), Sandbox::new());
        let text = template.replace('§', &trace);
        let name = if text.starts_with("all:") { "hosts.yml" } else { "hosts" };
        sandbox.write(name, &text);
        let mut outputs = outputs(&sandbox, &format!("--offline -i {name}"), &["json", format]);
        assert!(outputs[0].contains("\"findings\": [ {"), "{text}\n{}", outputs[0]);
        outputs.push(sandbox.run(&format!("inventory --list -i {name}")).stderr);
        assert_hidden(&outputs, &[planted::Planted { text, trace }]);
    }
}

#[test]
fn none_leaves_an_error() {
    let scan = Sandbox::new().run("scan -vv --from https://me:planted-secret@a.example.com/b.tar");
    scan.exits(2).says("me:********@").holds_no_secret();
}

#[test]
fn a_snapshot_keeps_the_commands_that_runbooks_need() {
    let sandbox = Sandbox::new();
    sandbox.run("collect --demo --file snapshot.json");
    assert!(sandbox.read("snapshot.json").contains("\"login\": \"ssh -l root "));
}
