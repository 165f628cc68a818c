//! Operators, updates, and what stands in the way of one.

use serde_json::json;

use crate::{common::Sandbox, gathered::Gathered};

const VERSION: &str = "clusterversion/version";
const FLOW_SCHEMAS: &str = "apirequestcount/flowschemas.v1beta2.flowcontrol.apiserver.k8s.io";
const GATE: &str = "ack-4.15-kube-1.29-api-removals-in-4.16";
const STALLED: &str = "critical update-stalled clusterversion/version";

#[test]
fn a_healthy_cluster_is_silent_whatever_the_question() {
    for options in ["", "--upgrade-to 4.15", "--upgrade-to 4.16"] {
        let scan = Gathered::with(&[]).finds(options, &[]).exits(0).json();
        assert_eq!(scan["cluster"]["release"], "4.15");
        let gaps = scan["not_checked"].to_string();
        assert!(!gaps.contains("hosts") && !gaps.contains("inventory"), "{gaps}");
        let checked = scan["checked"].to_string();
        assert!(!checked.contains("calico") && !checked.contains("uppercase"), "{checked}");
    }
    Sandbox::new().run("scan --demo -o json").never_says("mco-").never_says("update-stalled");
}

#[test]
fn authentication_and_the_console_stand_under_the_ingress() {
    let cluster = Gathered::with(&["ingress-down"]);
    let line =
        |severity, rest| format!("{severity} cluster-operator-degraded clusteroperator/{rest}");
    cluster.finds(
        "",
        &[
            &line("critical", "ingress"),
            &line("warning", "authentication < clusteroperator/ingress"),
            &line("critical", "console < clusteroperator/ingress"),
        ],
    );
    let text =
        cluster.write().run("scan --from gather").says("related namespaces: openshift-ingress");
    assert!(text.stdout.contains("\n      clusteroperator/console\n"), "{}", text.stdout);

    // With their cause left out, they are still shown.
    let rest = "scan --from gather --skip cluster-operator-degraded:clusteroperator/ingress";
    cluster
        .write()
        .run(rest)
        .says("clusteroperator/authentication")
        .says("clusteroperator/console");
}

#[test]
fn an_ordinary_update_is_no_finding_even_with_operators_briefly_down() {
    Gathered::with(&["updating", "ingress-down", "draining"]).at("12:04").finds("", &[]).exits(0);
    Gathered::with(&["updating", "ingress-down", "draining"]).at("12:15").scan("").exits(0);
    Gathered::with(&["updating"]).at("14:00").finds("", &[]);
}

#[test]
fn a_stalled_update_quotes_its_conditions_and_names_what_lags() {
    let scan = Gathered::with(&["updating"]).finds("", &[STALLED]);
    assert_eq!(scan.finding("update-stalled", VERSION)["confidence"], "suspected");
    scan.says("12% complete").says("clusteroperator/ingress").never_says("clusteroperator/console");

    let failing = |faults| {
        let message = "Cluster operator ingress is not available";
        Gathered::with(faults).condition(
            VERSION,
            "Failing=True",
            "ClusterOperatorNotAvailable",
            message,
        )
    };
    failing(&["updating"])
        .at("12:10")
        .finds("", &["info cluster-version-failing clusterversion/version"]);
    let scan = failing(&["updating", "ingress-down"]).at("13:00").scan("");
    let stalled = scan.finding("update-stalled", VERSION);
    assert_eq!(stalled["confidence"], "confirmed");
    assert_eq!(stalled["caused_by"][0]["subject"], "clusteroperator/ingress");
}

#[test]
fn an_unverified_release_is_told_from_one_that_cannot_be_pulled() {
    let unverified = "critical release-signature-unverified clusterversion/version";
    Gathered::with(&["unsigned-release"]).finds("", &[unverified]);
    let older = Gathered::with(&["updating"]);
    older
        .condition(VERSION, "Failing=True", "ImageVerificationFailed", "")
        .finds("", &[unverified]);

    let message = "cannot pull through http://me:planted-secret@proxy:3128";
    Gathered::with(&["unsigned-release"])
        .condition(VERSION, "ReleaseAccepted=False", "RetrievePayload", message)
        .finds("", &[STALLED])
        .says("cannot pull through")
        .holds_no_secret();
}

#[test]
fn what_stops_a_minor_update_blocks_only_that() {
    let cluster = Gathered::with(&["not-ready-for-4.16"]);
    let ledger = "clusterserviceversion/openshift-operators/ledger.v1.4.0";
    let olm = "clusteroperator/operator-lifecycle-manager";
    let finds = |cluster: &Gathered, options, severity| {
        cluster.finds(
            options,
            &[
                &format!("{severity} removed-api-in-use {FLOW_SCHEMAS}"),
                &format!("{severity} admin-ack-required {GATE}"),
                &format!("{severity} upgradeable-false {ledger}"),
                &format!("{severity} upgradeable-false {olm} < {ledger}"),
                &format!("{severity} upgradeable-false {VERSION} < {olm}"),
            ],
        )
    };
    finds(&cluster, "", "info").exits(0);
    finds(&cluster, "--upgrade-to 4.16", "warning")
        .exits(1)
        .says("shop:tuner with tuner/v0.3: 42 requests")
        .never_says("generic-garbage-collector");
    cluster.finds("--upgrade-to 4.15", &[]);
    let request = json!({ "spec": { "desiredUpdate": { "version": "4.16.2" } } });
    finds(&cluster.patch(VERSION, request), "", "warning");
}

#[test]
fn limits_are_held_against_the_target_and_not_only_the_next_minor() {
    let backup = "clusterserviceversion/backup.v2.1.0";
    let healthy = || Gathered::with(&[]);
    healthy().finds("--only upgradeable-false --upgrade-to 4.17", &[]);
    let too_old =
        "warning upgradeable-false clusterserviceversion/openshift-operators/backup.v2.1.0";
    healthy().finds("--only upgradeable-false --upgrade-to 4.18", &[too_old]);
    let copied = json!({ "metadata": { "labels": { "olm.copiedFrom": "elsewhere" } } });
    healthy().patch(backup, copied).finds("--only upgradeable-false --upgrade-to 4.18", &[]);
    let unquoted = r#"{"properties":[{"type":"olm.maxOpenShiftVersion","value":4.20}]}"#;
    let unquoted =
        json!({ "metadata": { "annotations": { "operatorframework.io/properties": unquoted } } });
    healthy().patch(backup, unquoted).finds("--only upgradeable-false --upgrade-to 4.18", &[]);

    let later = Gathered::with(&["not-ready-for-4.16"])
        .patch(FLOW_SCHEMAS, json!({ "status": { "removedInRelease": "1.30" } }));
    later.finds("--only removed-api-in-use --upgrade-to 4.16", &[]);
    later.scan("--only removed-api-in-use --upgrade-to 4.17").says("4.17 removes it");
}

#[test]
fn the_platforms_own_controllers_and_an_api_that_is_gone_are_no_callers() {
    let is_reported = |removed_in: &str, username: &str, agent: &str| {
        let caller = json!({ "username": username, "userAgent": agent, "requestCount": 2 });
        let status = json!({ "removedInRelease": removed_in, "last24h": [{ "byNode": [{ "byUser": [caller] }] }] });
        let cluster = Gathered::with(&["not-ready-for-4.16"])
            .patch(FLOW_SCHEMAS, json!({ "status": status }));
        !cluster.scan("--only removed-api-in-use --upgrade-to 4.16").findings().is_empty()
    };
    assert!(is_reported("1.29", "system:admin", "oc/4.15.0"));
    assert!(is_reported("1.29", "alice", "kube-controller-manager/v1.28.7"));
    assert!(!is_reported("1.29", "system:admin", "kube-controller-manager/v1.28.7"));
    assert!(!is_reported("1.29", "system:admin", "cluster-policy-controller/v0.0.0"));
    assert!(!is_reported(
        "1.29",
        "system:kube-controller-manager",
        "cluster-policy-controller/v0.0.0"
    ));
    assert!(!is_reported("1.28", "alice", "oc/4.14.0"));
}

#[test]
fn overrides_stand_in_the_way_of_a_patch_update_too() {
    let overridden = |unmanaged: bool| {
        Gathered::with(&[])
            .patch(VERSION, json!({ "spec": { "overrides": [{ "unmanaged": unmanaged }] } }))
    };
    overridden(true).finds(
        "--upgrade-to 4.15",
        &[
            &format!("warning cluster-version-overrides {VERSION}"),
            &format!("warning upgradeable-false {VERSION} < {VERSION}"),
        ],
    );
    overridden(false).finds("--upgrade-to 4.15", &[]);
}

#[test]
fn only_the_word_true_opens_a_gate() {
    let id = "admin-ack-required";
    let gated = || Gathered::with(&["not-ready-for-4.16"]);
    let answered =
        |answer| gated().patch("configmap/admin-acks", json!({ "data": { GATE: answer } }));
    answered("true").finds(&format!("--only {id}"), &[]);
    answered("True").plan(id).says("is \"True\", not").says("You acknowledge").exits(0);
    gated().without("configmap/admin-acks").plan(id).says("admin-acks is missing").exits(1);
}

#[test]
fn the_operators_logs_give_the_same_classes() {
    for (line, id) in [
        (
            "The update cannot be verified: unable to locate a signature",
            "release-signature-unverified",
        ),
        ("Cluster should not be upgraded between minor or major versions", "upgradeable-false"),
        (
            r#"machineconfig.machineconfiguration.openshift.io \"rendered-master-0a\" not found"#,
            "mco-rendered-config-missing",
        ),
        (r#"content mismatch for file "/etc/hosts""#, "mco-config-drift"),
        (
            "unexpected on-disk state validating against rendered-a: mode mismatch",
            "mco-config-drift",
        ),
        ("failed to update OS to quay.io/os: Transaction in progress", "mco-os-update-fails"),
        (
            "required MachineConfigPool master is paused and cannot sync until it is unpaused",
            "mcp-paused",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.log", format!("E0501 12:00:00.1 1 sync.go:1] {line}\n"));
        assert_eq!(sandbox.run("scan -o json --log a.log").findings(), [format!("{id} a.log")]);
        let on_3 = sandbox.run("scan -o json --log a.log --release 3.11").findings();
        assert_eq!(on_3, ["unrecognised-failure a.log"]);
    }
}
