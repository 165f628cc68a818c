//! The checks that OpenShift 3 has too, on real requests, budgets, webhooks and APIServices.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{CertificateParams, DistinguishedName, DnType, KeyPair};
use serde_json::json;

use crate::{
    common::eventually,
    harness::Lab,
    live::{reader_token, round_trip, same_in_a_must_gather},
};

const BUDGET: &str = "poddisruptionbudget/shop/web";
const WEBHOOK: &str = "validatingwebhookconfiguration/policy";

#[test]
#[ignore = "needs the lab"]
fn the_checks_shared_with_3_work_on_real_objects() {
    let lab = Lab::up(&[]);
    // First, since a request counts once it is a minute old.
    request_serving_certificate(&lab, "own", "worker-0");
    request_serving_certificate(&lab, "forged", "master-0");
    lab.script("break", &["draining", "strict-budget", "dead-webhook", "orphaned-api"]).exits(0);
    let is_found = |id| lab.run(&format!("scan --only {id}")).code == Some(1);
    eventually("the budget is counted", || is_found("pdb-blocks-drain"));
    let stuck = lab.run("scan -o json").finding("update-stalled", "machineconfigpool/worker");
    assert_eq!(stuck["caused_by"], json!([{ "id": "pdb-blocks-drain", "subject": BUDGET }]));
    every_rule_of_the_role_is_needed(&lab);

    let reminders = || lab.run("scan -o json --only policy-set-aside").findings();
    let eviction =
        json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": "web-1" } });
    lab.home.write("eviction.json", eviction.to_string());
    let evict =
        "create --raw /api/v1/namespaces/shop/pods/web-1/eviction?dryRun=All -f eviction.json";
    lab.try_kubectl(evict).says("would violate the pod's disruption budget");
    round_trip(&lab, "pdb-blocks-drain", "-n shop pdb/web", || {
        lab.kubectl(evict);
        assert_eq!(reminders(), [format!("policy-set-aside {BUDGET}")]);
    });

    let create = || lab.try_kubectl("create secret generic s --dry-run=server");
    create().says("failed calling webhook");
    round_trip(&lab, "dead-admission-webhook", WEBHOOK, || {
        eventually("the webhook is passed over", || create().code == Some(0));
        assert_eq!(reminders(), [format!("policy-set-aside {WEBHOOK}")]);
    });
    assert!(reminders().is_empty());

    eventually("both requests are due", || {
        lab.run("scan -o json --only node-csr-pending").findings().len() == 2
    });
    let expected = [
        "aggregated-api-unavailable",
        "dead-admission-webhook",
        "node-csr-pending",
        "pdb-blocks-drain",
        "update-stalled",
    ];
    assert_eq!(Vec::from_iter(same_in_a_must_gather(&lab, "")), expected);

    lab.run("apply --yes --only node-csr-pending").exits(0);
    assert!(lab.object("csr/own")["status"]["certificate"].is_string());
    assert_eq!(lab.object("csr/forged")["status"], json!({}));

    let api = "apiservice/v1.metrics.example.com";
    let spec = lab.object(api)["spec"].clone();
    lab.run("apply --yes --only aggregated-api-unavailable").exits(0);
    lab.try_kubectl(&format!("get {api}")).says("not found");
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.object(api)["spec"], spec);
}

/// As worker-0, for this host name.
fn request_serving_certificate(lab: &Lab, name: &str, host: &str) {
    let mut parameters = CertificateParams::new([host.to_owned()]).unwrap();
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::OrganizationName, "system:nodes");
    parameters.distinguished_name.push(DnType::CommonName, "system:node:worker-0");
    let pem = parameters.serialize_request(&KeyPair::generate().unwrap()).unwrap().pem().unwrap();
    let request = json!({
        "apiVersion": "certificates.k8s.io/v1",
        "kind": "CertificateSigningRequest",
        "metadata": { "name": name },
        "spec": {
            "request": BASE64_STANDARD.encode(pem),
            "signerName": "kubernetes.io/kubelet-serving",
            "usages": ["digital signature", "server auth"],
        },
    });
    lab.home.write("request.json", request.to_string());
    lab.kubectl(
        "create --validate=false -f request.json --as system:node:worker-0 --as-group system:nodes",
    );
}

/// The scan is complete with the printed role, and with no list fewer.
fn every_rule_of_the_role_is_needed(lab: &Lab) {
    reader_token(lab);
    let role = lab.object("clusterrole/ocp-fix-scan");
    for (rule, entry) in role["rules"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
        .filter(|(_, it)| it["verbs"][0] == "list")
    {
        for (position, resource) in entry["resources"].as_array().unwrap().iter().enumerate() {
            let mut lesser = role.clone();
            lesser["rules"][rule]["resources"][position] = json!("nothing");
            lab.home.write("lesser.json", lesser.to_string());
            lab.kubectl("replace --validate=false -f lesser.json");
            let refusal = format!("resource \\\"{}\\\"", resource.as_str().unwrap());
            eventually(&refusal, || {
                lab.run("scan -o json --upgrade-to 4.16 --kubeconfig reader")
                    .stdout
                    .contains(&refusal)
            });
        }
    }
}
