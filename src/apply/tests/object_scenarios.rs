//! The fixes that change only API objects.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{
    bench::Moment,
    matrix::survives_everything,
    scenarios::broken,
    world::{APPLICATION, World},
};
use crate::{
    formats::pki::testing::signing_request,
    model::{
        Budget, ClusterVersion, Kind, Namespace, Node, Pod, SigningRequest, UnavailableApi,
        ValidatingWebhooks,
    },
};

/// With no inventory.
pub fn on_4(damage: impl FnOnce(&mut World)) -> Moment {
    broken(|Moment { world, files }| {
        files.remove(Path::new("hosts"));
        world.objects.insert("/version".into(), json!({ "gitVersion": "v1.28.7" }));
        let status = json!({ "desired": { "version": "4.15.9" } });
        world.add(
            &ClusterVersion::object(),
            json!({ "spec": { "clusterID": "id" }, "status": status }),
        );
        damage(world);
    })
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
                &SigningRequest::named(name),
                json!({ "spec": { "request": request, "username": "system:node:n1", "usages": [usage] } }),
            );
        }
    });
    survives_everything("node-csr-pending", None, &moment);
}

pub fn add_a_strict_budget(world: &mut World) {
    world.add(&Namespace::named(APPLICATION), json!({}));
    let spec = json!({ "minAvailable": 2, "selector": {} });
    world.add(&Budget::named_in(APPLICATION, "web"), json!({ "spec": spec }));
    world.add(&Pod::named_in(APPLICATION, "web-1"), json!({ "spec": { "nodeName": "n1" } }));
    world.object(&Node::named("n1"))["spec"]["unschedulable"] = json!(true);
}

#[test]
fn pdb_blocks_drain_by_deleting() {
    survives_everything("pdb-blocks-drain", None, &broken(|it| add_a_strict_budget(&mut it.world)));
}

#[test]
fn pdb_blocks_drain_by_relaxing() {
    survives_everything("pdb-blocks-drain", None, &on_4(add_a_strict_budget));
}

#[test]
fn aggregated_api_unavailable() {
    let moment = broken(|Moment { world, .. }| {
        world.add(
            &UnavailableApi::named("v1.metrics"),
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
    let moment = on_4(|world| {
        let service = json!({ "service": { "namespace": "gone", "name": "policy" } });
        let hook = |name| json!({ "name": name, "failurePolicy": "Fail", "clientConfig": service });
        let hooks = ValidatingWebhooks::named("policy");
        world.add(&hooks, json!({ "webhooks": [hook("a"), hook("b")] }));
    });
    survives_everything("dead-admission-webhook", None, &moment);
}
