//! The fixes that change only API objects.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{bench::Moment, matrix::survives_everything, scenarios::broken, world::APPLICATION};
use crate::{formats::pki::testing::signing_request, model::ObjectRef};

fn on_release(release: &str, mut moment: Moment) -> Moment {
    moment.world.objects.insert("/version/openshift".into(), json!({ "gitVersion": release }));
    moment
}

#[test]
fn node_csr_pending() {
    let moment = broken(|Moment { world, .. }| {
        for (name, usage, names) in [("c", "client auth", vec![]), ("s", "server auth", vec!["n1"])]
        {
            let request = signing_request("system:node:n1", |parameters| {
                let names = names.into_iter().map(|name| name.try_into().unwrap());
                parameters.subject_alt_names = names.map(rcgen::SanType::DnsName).collect();
            });
            let request = BASE64_STANDARD.encode(request);
            world.add(
                &ObjectRef::new("certificates.k8s.io/v1", "certificatesigningrequest", None, name),
                json!({ "spec": { "request": request, "username": "system:node:n1", "usages": [usage] } }),
            );
        }
    });
    survives_everything("node-csr-pending", None, &moment);
}

fn with_a_strict_budget() -> Moment {
    broken(|Moment { world, .. }| {
        let budget = ObjectRef::new("policy/v1", "poddisruptionbudget", Some(APPLICATION), "web");
        world.add(&budget, json!({ "spec": { "minAvailable": 2 } }));
        let pod = ObjectRef::new("v1", "pod", Some(APPLICATION), "web-1");
        world.add(&pod, json!({ "spec": { "nodeName": "n1" } }));
        world.object(&ObjectRef::node("n1"))["spec"]["unschedulable"] = json!(true);
    })
}

#[test]
fn pdb_blocks_drain_by_deleting() {
    survives_everything("pdb-blocks-drain", None, &with_a_strict_budget());
}

#[test]
fn pdb_blocks_drain_by_relaxing() {
    survives_everything("pdb-blocks-drain", None, &on_release("4.14", with_a_strict_budget()));
}

#[test]
fn aggregated_api_unavailable() {
    let moment = broken(|Moment { world, .. }| {
        world.add(
            &ObjectRef::new("apiregistration.k8s.io/v1", "apiservice", None, "v1.metrics"),
            json!({
                "spec": { "service": { "namespace": "gone", "name": "metrics" } },
                "status": { "conditions": [{ "type": "Available", "status": "False" }] },
            }),
        );
    });
    survives_everything("aggregated-api-unavailable", None, &moment);
}

#[test]
fn dead_admission_webhook() {
    let moment = broken(|Moment { world, .. }| {
        let service = json!({ "service": { "namespace": "gone", "name": "policy" } });
        let hook = |name| json!({ "name": name, "failurePolicy": "Fail", "clientConfig": service });
        let version = "admissionregistration.k8s.io/v1";
        let hooks = ObjectRef::new(version, "validatingwebhookconfiguration", None, "policy");
        world.add(&hooks, json!({ "webhooks": [hook("a"), hook("b")] }));
    });
    survives_everything("dead-admission-webhook", None, &on_release("4.14", moment));
}
