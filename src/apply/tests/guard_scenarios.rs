//! Clusters that a fix must leave alone, whichever of its reads fails.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{
    bench::Moment,
    matrix::FAULTS_OF_THE_INVENTORY,
    platform_scenarios::lab_state,
    scenarios::{broken, locked_out},
    unreadable::is_never_changed,
    world::{API_UNIT, World},
};
use crate::{
    checks::testing::CATALOG,
    formats::pki::testing::signing_request,
    model::{
        AdminGates, Budget, ClusterOperator, Endpoints, Kind, MASTER_CONFIG, MachineConfig, Node,
        Pod, Pool, SavedObject, Service, SigningRequest, UnavailableApi, ValidatingWebhooks,
    },
};

fn on_4(faults: &[&str], change: impl FnOnce(&mut World)) -> Moment {
    let mut moment = lab_state(faults);
    change(&mut moment.world);
    moment
}

#[test]
fn a_healthy_cluster_is_never_changed() {
    for entry in CATALOG.entries().iter().filter(|entry| entry.remediation.fix.is_some()) {
        is_never_changed(entry.id(), None, &lab_state(&[]));
        if !FAULTS_OF_THE_INVENTORY.contains(&entry.id()) {
            is_never_changed(entry.id(), None, &Moment::healthy());
        }
    }
}

#[test]
fn a_pool_stays_paused() {
    let refuses = |words, moment| is_never_changed("mcp-paused", Some(words), &moment);
    refuses("an update is under way", lab_state(&["pool-paused", "updating"]));
    let without_configs = |world: &mut World| {
        let configs = MachineConfig::named("").collection_path() + "/";
        world.objects.retain(|path, _| !path.starts_with(&configs));
    };
    refuses("was not found", on_4(&["pool-paused"], without_configs));
    let with_etcd_down = |world: &mut World| {
        world.object(&Pool::named("master"))["spec"]["paused"] = json!(true);
        let down = json!([{ "type": "Available", "status": "False" }]);
        world.object(&ClusterOperator::named("etcd"))["status"]["conditions"] = down;
    };
    refuses("etcd is not known to be healthy", on_4(&[], with_etcd_down));
}

#[test]
fn no_node_reboots_while_a_peer_does() {
    let moment = on_4(&[], |world| {
        let prefix = "machineconfiguration.openshift.io";
        for (node, key, value) in
            [("worker-0", "currentConfig", "gone"), ("worker-1", "state", "Working")]
        {
            world.object(&Node::named(node))["metadata"]["annotations"]
                [format!("{prefix}/{key}")] = json!(value);
        }
    });
    is_never_changed("mco-rendered-config-missing", Some("one at a time"), &moment);
}

#[test]
fn no_gate_is_acknowledged_without_its_config_map_or_during_an_update() {
    let without_acks = |world: &mut World| drop(world.objects.remove(&AdminGates::acks().path()));
    let moment = on_4(&["not-ready-for-4.16"], without_acks);
    is_never_changed("admin-ack-required", Some("is missing"), &moment);
    let updating = on_4(&["not-ready-for-4.16", "updating"], |world| world.next_release = None);
    is_never_changed("admin-ack-required", None, &updating);
}

#[test]
fn a_budget_over_two_stateful_pods_is_kept() {
    let moment = on_4(&[], |world| {
        let status = json!({ "expectedPods": 2, "currentHealthy": 2, "disruptionsAllowed": 0 });
        world.add(
            &Budget::named_in("shop", "db"),
            json!({ "spec": { "selector": {} }, "status": status }),
        );
        let pod = json!({
            "metadata": { "ownerReferences": [{ "kind": "StatefulSet" }] },
            "spec": { "nodeName": "worker-0" },
        });
        world.add(&Pod::named_in("shop", "db-0"), pod);
    });
    is_never_changed("pdb-blocks-drain", Some("no quorum"), &moment);
}

#[test]
fn a_webhook_and_an_api_whose_service_answers_are_kept() {
    let moment = on_4(&[], |world| {
        let service = json!({ "service": { "namespace": "shop", "name": "web" } });
        world.add(&Service::named_in("shop", "web"), json!({}));
        world.add(
            &Endpoints::named_in("shop", "web"),
            json!({ "subsets": [{ "addresses": [{}] }] }),
        );
        let hook = json!({ "name": "a", "failurePolicy": "Fail", "clientConfig": service });
        world.add(&ValidatingWebhooks::named("policy"), json!({ "webhooks": [hook] }));
        // The API server has not yet seen that the Service is back.
        let stale =
            json!([{ "type": "Available", "status": "False", "reason": "ServiceNotFound" }]);
        world.add(
            &UnavailableApi::named("v1.web"),
            json!({ "spec": service, "status": { "conditions": stale } }),
        );
    });
    is_never_changed("dead-admission-webhook", None, &moment);
    is_never_changed("aggregated-api-unavailable", Some("cannot reach its pods"), &moment);
}

#[test]
fn a_request_for_the_address_of_the_api_or_of_another_node_is_not_approved() {
    for address in ["172.30.0.1", "10.0.0.2"] {
        let moment = broken(|Moment { world, .. }| {
            world.add(&Service::of_the_api(), json!({ "spec": { "clusterIP": "172.30.0.1" } }));
            world.object(&Node::named("n2"))["status"]["addresses"] =
                json!([{ "address": "10.0.0.2" }]);
            let request = signing_request("system:node:n1", |parameters| {
                parameters.subject_alt_names =
                    vec![rcgen::SanType::IpAddress(address.parse().unwrap())];
            });
            let spec = json!({
                "request": BASE64_STANDARD.encode(request), "username": "system:node:n1", "usages": ["server auth"],
            });
            world.add(&SigningRequest::named("forged"), json!({ "spec": spec }));
        });
        is_never_changed("node-csr-pending", Some("never approves"), &moment);
    }
}

#[test]
fn node_restriction_stays_off_while_it_would_lock_a_node_out() {
    let mut moment = locked_out();
    let master = moment.world.host("m2");
    let off = "pluginConfig:\n    NodeRestriction:\n      configuration:\n        disable: true\n";
    master.write(MASTER_CONFIG, &master.files[MASTER_CONFIG].replace("pluginConfig:\n", off));
    master.start(API_UNIT);
    is_never_changed("node-restriction-disabled", Some("would be locked out"), &moment);
}

#[test]
fn a_registered_node_stays_in_the_inventory() {
    let moment = broken(|moment| {
        moment.edit_inventory("n3\n", "n3\ne1 openshift_node_group_name=''\n");
        moment.world.add(&Node::named("e1"), json!({}));
    });
    is_never_changed("etcd-host-in-nodes", Some("in use as a node"), &moment);
}

#[test]
fn nothing_is_changed_while_another_run_holds_the_lock_in_the_api() {
    let lock = json!({ "metadata": { "annotations": { "ocp-fix/holder": "another run" } } });
    let name = SavedObject::named_in("kube-system", "ocp-fix-lock");
    let moment = broken(|Moment { world, .. }| {
        world.object(&Node::named("n1"))["metadata"]["labels"] = json!({ "role": "app" });
        world.add(&name, lock.clone());
    });
    is_never_changed("calico-ds-ready-missing", Some("is held"), &moment);
    let moment = on_4(&["pool-paused"], |world| world.add(&name, lock));
    is_never_changed("mcp-paused", Some("is held"), &moment);
}
