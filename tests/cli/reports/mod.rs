//! The report formats, each read back with a parser of its own.

mod browser;
mod validators;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::common::{Ran, Sandbox};

const DEMO: &str = include_str!("../../../demo/snapshot.json");
const MARKUP: &str = "<b id=x>*a* [b](c) ``` | ]]> &lt; {0}\n# d\u{1b}[2J";
const MARKUP_AS_TEXT: &str = r"<b id=x>*a* [b](c) ``` | ]]> &lt; {0}\n# d\u{1b}[2J";

fn demo() -> Value {
    serde_json::from_str(DEMO).unwrap()
}

fn with_snapshot(snapshot: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("snapshot.json", snapshot.to_string());
    sandbox
}

fn scan(snapshot: &Value, options: &str) -> String {
    let command = format!("scan --from snapshot.json {options}");
    with_snapshot(snapshot).run(&command).exits(1).stdout
}

/// In the folder `fleet`: the demo, a cluster with markup in its name and facts, and a damaged file.
fn with_fleet() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("fleet/b.json", DEMO)
        .write("fleet/a<b id=x>\"\\.json", with_markup().to_string());
    sandbox.write("fleet/c.tar.gz", [0x1f, 0x8b, 8, 0]);
    sandbox
}

/// The demo, in which node1 could not be read.
fn with_unreadable_host(reason: &str) -> Value {
    let mut snapshot = demo();
    snapshot["facts"]["hosts"][1] = json!({
        "name": "node1.example.com", "roles": ["node"], "state": { "failed": reason },
    });
    snapshot
}

/// Markup in a reason, a source, a subject, evidence and the diff of a plan.
fn with_markup() -> Value {
    let escaped = json!(MARKUP).to_string();
    let escaped = escaped.trim_matches('"');
    let text = (with_unreadable_host(MARKUP).to_string())
        .replace("/root/", &format!("/{escaped}/"))
        .replace("node2.example.com", escaped);
    serde_json::from_str(&text).unwrap()
}

#[test]
fn each_command_accepts_only_its_own_formats() {
    for command in [
        "apply --dry-run --demo -o html",
        "runs -o junit",
        "explain -o sarif",
        "undo --yes -o markdown",
    ] {
        Sandbox::new().run(command).exits(2).says("possible values: text, json");
    }
}

#[test]
fn markdown_says_what_could_not_be_read() {
    let report = scan(&with_unreadable_host("it timed out"), "-o markdown");
    for line in [
        ", but the scan is not complete.**\n",
        "\n- **Could not be read:** `node1.example.com`: it timed out",
        "\nNext: `ocp-fix apply --dry-run --from snapshot.json`\n",
    ] {
        assert!(report.contains(line), "no {line:?} in {report}");
    }
}

#[test]
fn a_clusters_markup_stays_text_in_markdown() {
    for command in ["scan", "apply --dry-run"] {
        let command = format!("{command} --from snapshot.json -o markdown");
        let report = with_snapshot(&with_markup()).run(&command).stdout;
        let mut text = String::new();
        for event in Parser::new_ext(&report, Options::ENABLE_TABLES) {
            match event {
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                    panic!("{event:?} in {report}")
                }
                _ => {}
            }
        }
        assert!(text.contains(&format!("node1.example.com: {MARKUP_AS_TEXT}")), "{report}");
        assert!(!report.contains("\n# d") && !report.contains('\u{1b}'), "{report}");
    }
}

/// The element under a test case, or `passed`. `None` if there is no such case.
fn outcome(xml: &str, id: &str, subject: &str) -> Option<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let case = document.descendants().find(|node| {
        node.attribute("classname") == Some(id) && node.attribute("name") == Some(subject)
    })?;
    let element = case.first_element_child();
    Some(element.map_or("passed", |it| it.tag_name().name()).to_owned())
}

#[test]
fn junit_passes_only_what_a_check_looked_at() {
    let options = "-o junit --fail-on critical --skip uppercase-node-cn:master1";
    let xml = scan(&with_unreadable_host("it timed out"), options);
    for (id, host, expected) in [
        ("uppercase-node-cn", "node3", Some("failure")),
        ("uppercase-node-cn", "node2", Some("passed")),
        ("uppercase-node-cn", "node1", Some("error")),
        ("uppercase-node-cn", "master1", Some("skipped")),
        ("uppercase-node-cn", "etcd1", None),
        ("node-restriction-disabled", "master1", Some("passed")),
        ("node-restriction-disabled", "node2", None),
        ("uppercase-hostname", "node3", Some("system-out")),
    ] {
        let found = outcome(&xml, id, &format!("{host}.example.com"));
        assert_eq!(found.as_deref(), expected, "{id} {host}");
    }
    let document = roxmltree::Document::parse(&xml).unwrap();
    for (attribute, element) in
        [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]
    {
        let count = document.descendants().filter(|it| it.has_tag_name(element)).count();
        assert_eq!(document.root_element().attribute(attribute), Some(&*count.to_string()));
    }
}

#[test]
fn no_host_passes_a_check_whose_source_was_not_read() {
    let mut snapshot = demo();
    snapshot["facts"]["sources"]["api"] = json!({ "failed": "it refused the login" });
    snapshot["facts"]["cluster"] = json!({});
    let xml = scan(&snapshot, "-o junit");
    let found = outcome(&xml, "node-config-unsynced", "node1.example.com");
    assert_eq!(found.unwrap(), "error");
    assert_eq!(outcome(&xml, "unrecognised-failure", "cluster").unwrap(), "skipped");
}

#[test]
fn a_clusters_markup_stays_text_in_junit() {
    let xml = scan(&with_markup(), "-o junit");
    assert_eq!(outcome(&xml, "uppercase-node-cn", MARKUP_AS_TEXT).unwrap(), "passed");
}

#[test]
fn sarif_has_a_located_result_for_each_finding() {
    let snapshot = with_unreadable_host("[a](b) {0}");
    let parse = |format| serde_json::from_str::<Value>(&scan(&snapshot, format)).unwrap();
    let (run, findings) = (&parse("-o sarif")["runs"][0], &parse("-o json")["findings"]);
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), findings.as_array().unwrap().len());
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(results.iter().all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"])));
    let etcd = results.iter().find(|it| it["ruleId"] == "etcd-host-in-nodes").unwrap();
    assert_eq!(etcd["level"], "error");
    assert_eq!(
        etcd["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "file:///root/hosts" }, "region": { "startLine": 21 } })
    );
    let invocation = &run["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    let mut notifications = invocation["toolExecutionNotifications"].as_array().unwrap().iter();
    let escaped = r"node1.example.com was not checked: \[a\](b) {{0}}";
    assert!(notifications.any(|it| it["message"]["text"] == escaped));
}

#[test]
fn the_record_of_a_run_says_what_was_done_and_by_whom() {
    let sandbox = Sandbox::new();
    sandbox.write("hosts", "[OSEv3:children]\nnodes\n[nodes]\nA.example.com\n");
    let run_as = |user, command| {
        Ran::from(sandbox.command(command).env("USER", user).output().unwrap()).exits(0)
    };
    let applied = run_as("ann", "apply -i hosts --offline --release 3.9 --yes -o json").json();
    let run = applied["run"].as_str().unwrap();
    run_as("bob", "undo --yes");

    let record = sandbox.run(&format!("runs {run} -o json")).exits(0).json();
    assert_eq!(record["status"], "undone");
    let doer_of = |what: &str| {
        let mut events = record["events"].as_array().unwrap().iter();
        let event = events.find(|event| event["what"].as_str().unwrap().starts_with(what));
        event.unwrap()["by"].as_str().unwrap().to_owned()
    };
    assert!(doer_of("done: rename A.example.com").starts_with("ann@"));
    assert!(doer_of("put back as it was").starts_with("bob@"));
    sandbox
        .run(&format!("runs {run}"))
        .exits(0)
        .says("By bob@")
        .says("a.example.com: done: rename");
    sandbox.run(&format!("runs {run} -o markdown")).exits(0).says("| a.example.com | done: rename");
    sandbox.run("runs nothing").exits(2).says("`ocp-fix runs` lists them");
}

#[test]
fn a_refusal_names_the_command_that_prints_its_steps() {
    let sandbox = with_snapshot(&demo());
    let refused = sandbox
        .run("apply --dry-run --from snapshot.json --only uppercase-node-cn --limit node3")
        .exits(1);
    let (_, rest) = refused.stdout.split_once("By hand: ocp-fix ").unwrap();
    sandbox
        .run(rest.lines().next().unwrap())
        .says("outside --limit")
        .says("ocp-fix would not run these steps now")
        .says("master-restart");
}

#[test]
fn a_runbook_from_a_snapshot_is_valid_shell_and_says_what_is_not_exact() {
    let ran = Sandbox::new().run("apply --dry-run --demo -o markdown").exits(0);
    let runbook = ran.holds_no_secret().says("no exact command can be given").stdout;
    let blocks = runbook.split("```bash\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let scripts = blocks.flat_map(|block| block.split("<<'EOF'\n").skip(1));
    let scripts: Vec<_> = scripts.map(|script| script.split_once("\nEOF\n").unwrap().0).collect();
    assert!(scripts.len() > 10);
    for script in scripts {
        assert_cmd::Command::new("bash").arg("-n").write_stdin(script).assert().success();
    }
    let (forward, way_back) = runbook.split_once("\n## Way back\n").unwrap();
    assert!(!way_back.contains("\nstep ") && way_back.contains("\nback "));
    assert!(
        forward.contains("step 0 check_logins node/") && !forward.contains("oc get \"node/$1\" 2>")
    );
}

#[test]
fn the_runbooks_safeguard_asks_each_node_that_has_a_certificate() {
    let asked = "node-config.yaml master1.example.com node1.example.com node2.example.com node3.example.com";
    let runbook = Sandbox::new().run("apply --dry-run --demo -o markdown").stdout;
    let line =
        runbook.lines().find(|line| line.starts_with("step ") && line.contains("none_locked_out"));
    assert!(line.unwrap().ends_with(asked), "{line:?}");
}

#[test]
fn a_report_for_a_ticket_has_the_cause_the_plan_the_risk_and_the_way_back() {
    for format in ["markdown", "html"] {
        let report = Sandbox::new().run(&format!("scan --demo -o {format}")).exits(1);
        report
            .says("From 3.7 the NodeRestriction admission plugin lets a node change only")
            .says("Disable NodeRestriction, one master at a time")
            .says("Risk: disruptive.")
            .says("locks the node out again")
            .never_says("Runbook:");
    }
}
