//! A team's rule for a resource that ocp-fix does not know.

use std::{fs, process::Command};

use serde_json::json;

use crate::{
    common::{BINARY, Sandbox, eventually},
    gathered::Gathered,
    harness::Lab,
    live::reader_token,
};

const SCAN: &str = "scan --remediations ours --only widget-paused -o json";
const FOUND: [&str; 1] = ["widget-paused widget/default/blue"];

fn widget(name: &str, is_paused: bool) -> serde_json::Value {
    json!({
        "apiVersion": "example.com/v1", "kind": "Widget", "metadata": { "name": name, "namespace": "default" },
        "spec": { "paused": is_paused, "password": "planted-secret", "colour": "ultramarine", "args": ["--token", "planted-secret"], "env": { "A": "planted-secret" } },
    })
}

#[test]
fn it_reads_a_must_gather_and_a_snapshot_keeps_only_the_fields_that_it_reads() {
    let sandbox = Gathered::with(&[]).merging([widget("blue", true), widget("red", false)]).write();
    sandbox.run("rules new widget-paused ours").exits(0);
    let scan = sandbox.run(&format!("{SCAN} gather")).exits(1);
    assert_eq!(scan.findings(), FOUND);
    assert_eq!(
        scan.json()["not_checked"][0]["ids"],
        json!(["widget-paused"]),
        "a must-gather has only some"
    );

    sandbox.run("collect gather --remediations ours --file with.json").exits(0);
    assert_eq!(sandbox.run(&format!("{SCAN} with.json")).findings(), FOUND);
    assert!(!sandbox.read("with.json").contains("ultramarine"));
    sandbox.run("collect gather --file without.json").exits(0);
    sandbox.run(&format!("{SCAN} without.json")).says("not collected");

    let rule = sandbox
        .read("ours/widget-paused.md")
        .replace("orValue(false)", "orValue(false) || object.spec == {}");
    sandbox.write("ours/widget-paused.md", rule);
    sandbox.run(&format!("{SCAN} gather")).says("ultramarine").holds_no_secret();
    sandbox.run("collect gather --remediations ours --file all.json").exits(0);
    assert!(!sandbox.read("all.json").contains("planted-secret"));
    Sandbox::new().run("role").exits(0).never_says("widgets");
    sandbox.run("role --remediations ours").exits(0).says("widgets");
}

fn the_documented_cron_job_is_valid_and_its_scan_complete(lab: &Lab) {
    let page = include_str!("../../../../docs/monitoring.md");
    let manifests = page.rsplit("```yaml\n").next().unwrap().split("```").next().unwrap();
    lab.home.write("cron.yaml", manifests);
    lab.kubectl("create --dry-run=server --validate=strict -f cron.yaml");
    let scan = lab.run("scan --kubeconfig reader -o prometheus").exits(0);
    scan.says("ocp_fix_scan_complete 1").says("ocp_fix_certificates_complete 0");
}

fn a_change_at_the_prompt_refuses_the_fix(lab: &Lab) {
    let mut command = Command::new(BINARY);
    command.args(["apply", "--interactive", "--remediations", "ours", "--only", "widget-paused"]);
    command.current_dir(lab.home.path("")).env_clear().env("HOME", lab.home.path(""));
    let mut person = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    person.exp_string("quit").unwrap();
    let explain = |why| {
        lab.kubectl(&format!(
            "patch widget blue --type merge -p '{}'",
            json!({ "spec": { "why": why } })
        ))
    };
    explain(json!("on purpose"));
    person.send_line("j").unwrap();
    person.exp_string("has changed since the plan was shown").unwrap();
    explain(json!(null));
    assert_eq!(lab.object("widget/blue")["spec"]["paused"], true);
}

const DEFINITION: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

#[test]
#[ignore = "needs the lab"]
fn its_fix_is_applied_proven_resumed_and_undone() {
    let lab = Lab::up(&[]);
    reader_token(&lab);
    the_documented_cron_job_is_valid_and_its_scan_complete(&lab);
    lab.run("rules new widget-paused ours").exits(0);
    lab.run(SCAN).exits(3).says("it has no widgets in example.com/v1");
    lab.merge(DEFINITION);
    lab.kubectl("wait --for condition=Established crd/widgets.example.com");
    for (name, is_paused) in [("blue", true), ("red", false)] {
        lab.home.write("widget.json", widget(name, is_paused).to_string());
        eventually("widgets are served", || {
            lab.try_kubectl("create -f widget.json").code == Some(0)
        });
    }
    let before = lab.object("widget/blue");
    assert_eq!(lab.run(SCAN).exits(1).findings(), FOUND);
    lab.run(&format!("{SCAN} --kubeconfig reader")).exits(3).says("forbidden");
    lab.home.write("roles.yaml", lab.run("role --remediations ours").stdout);
    lab.kubectl("apply -f roles.yaml");
    eventually("the role is in force", || {
        lab.run(&format!("{SCAN} --kubeconfig reader")).findings() == FOUND
    });

    lab.run("apply --yes --remediations ours").exits(0).says("add --only widget-paused");
    let apply = "apply --yes --remediations ours --only widget-paused";
    lab.run(apply).exits(0).says("fixed").holds_no_secret();
    assert_eq!(lab.object("widget/blue")["spec"]["paused"], false);
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.object("widget/blue"), before);

    let setting = lab.home.read("ours/widget-paused.md");
    lab.home.write(
        "ours/widget-paused.md",
        setting.replace("{set: spec.paused, to: false}", "{delete: true}"),
    );
    let set_finalizers = |all| {
        lab.kubectl(&format!(
            "patch widget blue --type merge -p '{}'",
            json!({ "metadata": { "finalizers": all } })
        ))
    };
    set_finalizers(json!(["example.com/data"]));
    lab.run(apply).exits(1).says("It has finalizers");
    set_finalizers(json!(null));
    lab.run(apply).exits(0).says("keeping a copy in secret/kube-system/").holds_no_secret();
    lab.try_kubectl("get widget blue").exits(1);
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.object("widget/blue"), before);

    lab.home.write(
        "ours/widget-paused.md",
        setting.replace("orValue(false)", "orValue(false) && !has(object.spec.why)"),
    );
    a_change_at_the_prompt_refuses_the_fix(&lab);

    // This rule is about the status, and nothing here would change that.
    let rule = setting.replace("object.?spec.?paused.orValue(false)", "has(object.status)");
    lab.home.write("ours/widget-paused.md", rule);
    let set_status = |status| {
        lab.kubectl(&format!("patch widget blue --type merge -p '{}'", json!({ "status": status })))
    };
    set_status(json!({ "idle": true }));
    lab.run(&format!("{apply} --timeout 1"))
        .exits(1)
        .says("a fresh scan still reports widget/default/blue");
    fs::remove_dir_all(lab.home.path("ours")).unwrap();
    set_status(json!(null));
    lab.run("resume --yes").exits(0).says("fixed");
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.object("widget/blue"), before);
}
