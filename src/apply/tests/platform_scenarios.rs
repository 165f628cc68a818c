//! The fixes for OpenShift 4's own resources.

use std::path::Path;

use serde_json::{Value, json};

use super::{bench::Moment, matrix::survives_everything, scenarios::broken, world::World};
use crate::model::{
    AdminGates, CURRENT_CONFIG, ClusterVersion, DESIRED_CONFIG, Kind, MachineConfig, Node, Pool,
};

/// With no inventory, and its nodes in one pool that has `spec` merged in.
pub fn on_4(spec: Value, damage: impl FnOnce(&mut World)) -> Moment {
    broken(|Moment { world, files }| {
        files.remove(Path::new("hosts"));
        world.objects.insert("/version".into(), json!({ "gitVersion": "v1.28.7" }));
        let version = json!({ "spec": { "clusterID": "id" }, "status": { "desired": { "version": "4.15.9" } } });
        world.add(&ClusterVersion::object(), version);
        let mut pool = json!({ "spec": {
            "nodeSelector": { "matchLabels": { "role": "app" } },
            "configuration": { "name": "rendered" },
        } });
        json_patch::merge(&mut pool["spec"], &spec);
        world.add(&Pool::named("worker"), pool);
        world.add(&MachineConfig::named("rendered"), json!({}));
        damage(world);
    })
}

#[test]
fn mcp_paused() {
    survives_everything("mcp-paused", None, &on_4(json!({ "paused": true }), |_| ()));
}

#[test]
fn mco_rendered_config_missing() {
    let moment = on_4(json!({}), |world| {
        world.object(&Node::named("n1"))["metadata"]["annotations"] =
            json!({ CURRENT_CONFIG: "gone", DESIRED_CONFIG: "gone" });
    });
    survives_everything("mco-rendered-config-missing", None, &moment);
}

#[test]
fn admin_ack_required() {
    let moment = on_4(json!({}), |world| {
        world.add(&AdminGates::gates(), json!({ "data": { "ack-4.15-apis": "Look first." } }));
        world.add(&AdminGates::acks(), json!({ "data": {} }));
    });
    survives_everything("admin-ack-required", None, &moment);
}
