//! The fixes that wait for an operator. The API server is real, and `lab4 react` plays the operator.

use serde_json::{Value, json};

use crate::{
    common::eventually,
    harness::Lab,
    states::{self, LabFix},
};

/// Those of the object that the fix changes, or null once it is gone.
fn settings(lab: &Lab, fix: &LabFix) -> Value {
    let objects = states::objects_with(&[&fix.fault]);
    let namespace = objects[&fix.changes]["metadata"]["namespace"].as_str().unwrap_or("default");
    let found =
        lab.kubectl(&format!("get --ignore-not-found -o json -n {namespace} {}", fix.changes));
    let Ok(mut object) = serde_json::from_str::<Value>(&found) else { return Value::Null };
    // The daemon writes these.
    for key in ["state", "reason"] {
        let key = format!("machineconfiguration.openshift.io/{key}");
        object["metadata"]["annotations"].as_object_mut().map(|it| it.remove(&key));
    }
    json!([object["spec"], object["data"], object["metadata"]["annotations"]])
}

#[test]
#[ignore = "needs the lab"]
fn each_fix_is_watched_interrupted_resumed_and_undone() {
    let lab = Lab::up(&[]);
    for fix in LabFix::all() {
        println!("{}", fix.id);
        let target = fix.upgrade_to.as_ref().map(|it| format!("--upgrade-to {it}"));
        let choice = format!("--only {} {}", fix.id, target.unwrap_or_default());
        let (apply, findings) =
            (format!("apply --yes --timeout 60s {choice}"), format!("scan -o json {choice}"));
        lab.script("break", &[&fix.fault]).exits(0);
        let before = settings(&lab, &fix);
        assert!(!lab.run(&findings).findings().is_empty());

        if fix.reaction().is_some() {
            let mut run = lab.start(&apply);
            eventually("it watches", || {
                let said = lab.home.read("err") + &lab.home.read("out");
                assert!(
                    run.try_wait().unwrap().is_none(),
                    "it did not wait for the operator: {said}"
                );
                said.contains("  after ")
            });
            run.kill().unwrap();
            run.wait().unwrap();
            lab.run("resume --yes --timeout 1s").exits(1).says("gave up after 1 s");
            lab.script("react", &[&fix.id]).exits(0);
            lab.run("resume --yes").exits(0);
        } else {
            lab.run(&apply).exits(0);
        }
        assert_ne!(settings(&lab, &fix), before);
        assert_eq!(lab.run(&findings).findings(), [""; 0]);

        lab.run("undo --yes").exits(0);
        assert_eq!(settings(&lab, &fix), before);
        // The next fix needs this fault gone.
        if fix.reaction().is_some() {
            lab.script("break", &[&fix.fault]).exits(0);
        }
        let mut run = lab.start(&apply);
        if fix.reaction().is_some() {
            eventually("it has made its change", || settings(&lab, &fix) != before);
            lab.script("react", &[&fix.id]).exits(0);
        }
        assert!(run.wait().unwrap().success(), "{}", lab.home.read("out"));
    }
    lab.try_kubectl("get -n kube-system lease/ocp-fix-lock").says("not found");
}

#[test]
#[ignore = "needs the lab"]
fn a_dead_webhook_for_leases_does_not_keep_its_own_fix_from_the_lock() {
    let lab = Lab::up(&["dead-webhook", "cordoned"]);
    let everything =
        r#"{"apiGroups":["*"],"apiVersions":["*"],"operations":["*"],"resources":["leases"]}"#;
    let patch = format!(r#"[{{"op":"add","path":"/webhooks/0/rules/-","value":{everything}}}]"#);
    lab.kubectl(&format!("patch validatingwebhookconfiguration policy --type json -p '{patch}'"));
    lab.home.write(
        "lease.yaml",
        "---\n{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}}",
    );
    let is_refused = || lab.try_kubectl("create --dry-run=server -f lease.yaml").code != Some(0);
    eventually("the webhook refuses Leases", is_refused);

    lab.run("apply --yes --only node-cordoned").exits(0);
    lab.run("apply --yes --only dead-admission-webhook").exits(0);
    eventually("the webhook is passed over", || !is_refused());
    lab.run("undo --yes").exits(0);
    eventually("the webhook refuses again", is_refused);
    let locks = lab.kubectl("get leases,validatingwebhookconfigurations -n kube-system -o name");
    assert!(!locks.contains("ocp-fix-lock"), "{locks}");
}

#[test]
#[ignore = "needs the lab"]
fn wait_follows_an_update_and_fails_with_the_cause_once_it_is_stuck() {
    let lab = Lab::up(&[]);
    lab.run("wait update").exits(0).says("No update is under way");

    lab.script("break", &["updating"]).exits(0);
    let mut wait = lab.start("wait update");
    eventually("it shows the progress", || lab.home.read("err").contains("4.16.2"));
    lab.script("break", &["config-drift"]).exits(0);
    assert_eq!(wait.wait().unwrap().code(), Some(1));
    let report = lab.home.read("out");
    assert!(report.contains("Waiting cannot succeed") && report.contains("master-1"), "{report}");
}
