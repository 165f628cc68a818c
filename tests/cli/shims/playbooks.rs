//! The playbooks under `ansible-playbook`, between a stand-in for ocp-fix and one for openshift-ansible.

use std::{env, process::Command};

use serde_json::{Value, json};

use super::write_program;
use crate::common::{BINARY, Ran, Sandbox};

/// Connections and `become` lead nowhere, so a task that does not stay on the control host fails.
const HOSTS: &str = "
[OSEv3:children]
masters
nodes
lb
[all:vars]
ansible_become=true
ansible_become_exe=/bin/false
[OSEv3:vars]
ansible_ssh_executable=/bin/false
[masters]
master1
[nodes]
master1
node[1:2]
[lb]
lb1
";

const STAND_IN: &str = r#"
(IFS='|'; echo "${*//$PWD\//}") >>calls
cat report
exit "$(<code)"
"#;

const TEMPLATE: &str = "{{ 6 * 7 }}{% if true %}{{ lookup('env', 'HOME') }}{% endif %}";

struct ControlHost(Sandbox);

impl ControlHost {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.run("shims shims").exits(0);
        sandbox.write("hosts", HOSTS);
        write_program(&sandbox, "bin/ocp-fix", STAND_IN);
        let host = Self(sandbox);
        host.answer(0, &json!({}));
        host
    }

    /// What ocp-fix will say: a clean report, but for `fields`.
    fn answer(&self, code: u8, fields: &Value) {
        let mut report = json!({
            "complete": true, "findings": [], "not_checked": [],
            "ok": true, "changed": false, "run": null, "refusal": null, "loosened": [], "fixes": [],
        });
        report.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.0.write("report", report.to_string()).write("code", code.to_string());
    }

    /// Gives the stand-in for openshift-ansible a playbook, which notes that it ran.
    fn upstream(&self, playbook: &str) {
        let calls = self.0.path("calls");
        let task = json!({ "shell": format!("echo {playbook} >>{}", calls.display()) });
        let play = json!([{ "hosts": "localhost", "gather_facts": false, "vars": { "ansible_become": false }, "tasks": [task] }]);
        self.0.write(&format!("upstream tree/playbooks/{playbook}"), play.to_string());
    }

    fn play(&self, arguments: &str) -> Ran {
        self.0.write("calls", "");
        let path = format!("{}:{}", self.0.path("bin").display(), env::var("PATH").unwrap());
        Command::new("ansible-playbook")
            .args(["-i", "hosts"])
            .args(shlex::split(&format!("shims/{arguments}")).unwrap())
            .current_dir(self.0.path(""))
            .env_clear()
            .envs([("PATH", path.as_str()), ("LC_ALL", "C.UTF-8")])
            .env("HOME", self.0.path(""))
            .output()
            .unwrap()
            .into()
    }

    fn play_upstream(&self, arguments: &str) -> Ran {
        self.play(&format!(r#"{arguments} -e "openshift_ansible_dir='upstream tree'""#))
    }

    /// What the last playbook ran, with `|` between the arguments.
    fn calls(&self) -> Vec<String> {
        self.0.read("calls").lines().map(str::to_owned).collect()
    }
}

fn finding(severity: &str, blocks_upgrade: bool, summary: &str) -> Value {
    json!({ "id": "some-check", "subject": "node2", "severity": severity, "blocks_upgrade": blocks_upgrade, "summary": summary })
}

fn fix(outcome: &str, reason: &str) -> Value {
    json!({ "id": "some-check", "outcome": outcome, "subjects": ["node2"], "reasons": [reason] })
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn preflight_fails_on_a_blocker_a_severe_finding_or_a_gap() {
    let host = ControlHost::new();
    host.answer(0, &json!({ "findings": [finding("warning", false, "untidy")] }));
    host.play("preflight.yml")
        .exits(0)
        .says("warning: some-check on node2: untidy")
        .says("changed=0");

    host.answer(0, &json!({ "findings": [finding("warning", true, "in the way")] }));
    host.play("preflight.yml --check").exits(2).says("Blocked by some-check");

    host.answer(1, &json!({ "findings": [finding("critical", false, "broken")] }));
    host.play("preflight.yml --tags other").exits(2).says("severity critical or worse");

    let gap = json!({ "subject": "node1", "reason": "no route", "failed": true });
    host.answer(3, &json!({ "complete": false, "not_checked": [gap] }));
    host.play("preflight.yml")
        .exits(2)
        .says("not checked: node1: no route")
        .says("cannot vouch for node1");
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn every_inventory_and_the_limit_are_passed_on() {
    let host = ControlHost::new();
    host.0.write("more hosts", "[nodes]\nnode3\n");
    host.play("preflight.yml -i 'more hosts' --limit 'OSEv3:!masters:!node1'").exits(0);
    assert_eq!(
        host.calls(),
        [
            "scan|--output=json|--fail-on=critical|--limit=node2|--limit=node3|--inventory=hosts|--inventory=more hosts"
        ]
    );
    host.play("preflight.yml --limit lb").exits(2).says("check --limit");
    host.0.write("hosts", "");
    host.play("preflight.yml").exits(2).says("Pass the cluster's inventory");
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn variables_stay_text() {
    let host = ControlHost::new();
    let odd = "a b'\";$HOME`false` creates=/ ~";
    let variables = json!({
        "ocp_fix_only": "one, --yes",
        "ocp_fix_choose": [odd], "ocp_fix_skip": [odd], "ocp_fix_source_args": [odd], "ocp_fix_inventory": [odd],
        "ocp_fix_batch": 5, "ocp_fix_timeout": odd, "ocp_fix_upgrade_to": 3.11,
    });
    host.0.write("variables.json", variables.to_string());
    host.play("remediate.yml -e @variables.json").exits(0);
    assert_eq!(
        host.calls(),
        [format!(
            "apply|--yes|--output=json|--batch=5|--only=one|--only=--yes|--choose={odd}|--upgrade-to=3.11|--skip={odd}|--timeout={odd}|--inventory={odd}|{odd}"
        )]
    );
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn text_from_a_cluster_is_never_a_template() {
    let host = ControlHost::new();
    let gap = json!({ "subject": TEMPLATE, "reason": TEMPLATE, "failed": true });
    host.answer(1, &json!({
        "complete": false, "findings": [finding("warning", false, TEMPLATE)], "not_checked": [gap],
        "ok": false, "fixes": [fix("failed", TEMPLATE)], "loosened": [TEMPLATE],
    }));
    let remediate = host.play("remediate.yml -e ocp_fix_only=a --check").exits(2);
    remediate.says(&format!("loosened on {TEMPLATE}")).never_says("42/");
    host.0.write("code", "3");
    let preflight = host.play("preflight.yml").exits(2);
    preflight
        .says(&format!("node2: {TEMPLATE}"))
        .says(&format!("vouch for {TEMPLATE}"))
        .never_says("42/");
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn a_failed_fix_that_changed_something_says_both() {
    let host = ControlHost::new();
    host.answer(1, &json!({ "ok": false, "changed": true, "run": "r1", "fixes": [fix("failed", "no heartbeat")] }));
    let ran = host.play("remediate.yml -e ocp_fix_only=some-check").exits(2);
    ran.says("no heartbeat").says("ocp-fix resume r1").says("changed=1");
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn bad_input_is_explained() {
    let host = ControlHost::new();
    host.upstream("deploy_cluster.yml");
    host.0.write("group_vars/OSEv3.yml", "openshift_ansible_dir: upstream tree");
    for (arguments, advice) in [
        ("remediate.yml", "Name the fixes"),
        ("preflight.yml -e ocp_fix_bin=absent", "Put ocp-fix on PATH"),
        ("preflight.yml -e '{ocp_fix_upgrade_to: 3.10}'", "without quotes"),
        (
            &format!("remediate.yml -e ocp_fix_bin={BINARY} -e ocp_fix_only=typo"),
            "there is no check",
        ),
        ("install.yml", "cannot take these two from the inventory"),
    ] {
        host.play(arguments).exits(2).says(advice);
    }
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn install_runs_the_playbook_that_the_release_has() {
    for playbook in ["byo/config.yml", "deploy_cluster.yml"] {
        let host = ControlHost::new();
        host.upstream(playbook);
        host.play_upstream("install.yml").exits(0);
        assert_eq!(
            host.calls(),
            [
                "scan|--output=json|--fail-on=critical|--no-api|--inventory=hosts",
                playbook,
                "scan|--output=json|--fail-on=critical|--inventory=hosts"
            ]
        );
    }
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn upgrade_runs_the_target_release_s_playbook_unless_blocked() {
    let host = ControlHost::new();
    let playbook = "byo/openshift-cluster/upgrades/v3_10/upgrade.yml";
    host.upstream(playbook);
    let preflight = "scan|--output=json|--fail-on=critical|--upgrade-to=3.10|--inventory=hosts";
    host.play_upstream("upgrade.yml -e ocp_fix_upgrade_to=3.10").exits(0);
    assert_eq!(
        host.calls(),
        [preflight, playbook, "scan|--output=json|--fail-on=critical|--inventory=hosts"]
    );

    host.play_upstream("upgrade.yml -e ocp_fix_upgrade_to=3.11").exits(2).says("v3_11/upgrade.yml");

    host.answer(1, &json!({ "findings": [finding("critical", true, "in the way")] }));
    host.play_upstream("upgrade.yml -e ocp_fix_upgrade_to=3.10").exits(2);
    assert_eq!(host.calls(), [preflight]);
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn redeploy_applies_its_own_fix_and_no_other() {
    let host = ControlHost::new();
    let playbook = "openshift-node/redeploy-certificates.yml";
    host.upstream(playbook);
    host.play_upstream("redeploy-node-certificates.yml -e ocp_fix_only=other").exits(0);
    assert_eq!(
        host.calls(),
        [
            playbook,
            "apply|--yes|--output=json|--batch=1|--only=uppercase-node-cn|--choose=admission=keep|--upgrade-to=3.11|--inventory=hosts"
        ]
    );
}

#[test]
#[ignore = "needs Ansible; tests/run runs it"]
fn waiting_ends_as_ocp_fix_does() {
    let host = ControlHost::new();
    host.play("wait-for-sync.yml -e ocp_fix_timeout=1h").exits(0);
    assert_eq!(host.calls(), ["wait|node-config-sync|--timeout=1h|--inventory=hosts"]);

    host.0.write("report", "node2 has no sync pod").write("code", "1");
    host.play("wait-for-sync.yml").exits(2).says("node2 has no sync pod");
}
