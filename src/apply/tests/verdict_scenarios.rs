//! Upgrade verdicts on the states of the OpenShift 4 lab, with each read failing in turn.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    bench::{Bench, Moment},
    matrix::FAULTS_OF_THE_INVENTORY,
    unreadable::{is_never_hidden, raises_doubt_and_no_alarm},
    world::World,
};
use crate::model::KINDS;

const STATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/four");

/// The healthy cluster with these files merged in, before an update to 4.16.
pub fn lab_state(faults: &[&str]) -> Moment {
    let mut world = World { next_release: "4.16".parse().ok(), ..World::default() };
    world.objects.insert("/version".into(), json!({ "gitVersion": "v1.28.7" }));
    let faults = faults.iter().map(|fault| format!("faults/{fault}.yaml"));
    for file in std::iter::once("healthy.yaml".to_owned()).chain(faults) {
        let text = fs::read_to_string(Path::new(STATES).join(file)).unwrap();
        for document in serde_yaml::Deserializer::from_str(&text) {
            let object = Value::deserialize(document).unwrap();
            let text_at = |pointer| object.pointer(pointer).and_then(Value::as_str);
            let mut resources = KINDS.iter().map(|kind| kind.id.resource);
            if let Some(resource) = resources.find(|it| object["kind"] == it.kind) {
                let name = resource
                    .object(text_at("/metadata/namespace"), text_at("/metadata/name").unwrap());
                json_patch::merge(world.objects.entry(name.path()).or_default(), &object);
            }
        }
    }
    Moment { world, files: [].into() }
}

#[test]
fn no_failed_read_hides_a_fault_of_openshift_4() {
    let bench = Bench::new();
    for file in fs::read_dir(Path::new(STATES).join("faults")).unwrap() {
        let path = file.unwrap().path();
        let fault = path.file_stem().unwrap().to_str().unwrap();
        is_never_hidden(&bench, &lab_state(&[fault]));
    }
}

#[test]
fn a_healthy_openshift_4_gets_go_only_if_every_read_works() {
    raises_doubt_and_no_alarm(&Bench::new(), &lab_state(&[]), &[]);
}

#[test]
fn a_healthy_openshift_3_gets_go_only_if_every_read_works() {
    let mut healthy = Moment::healthy();
    healthy.world.next_release = "3.11".parse().ok();
    // The hosts also tell the release and the cluster's CA.
    let client_ca = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
    let bench = Bench::new().knowing(|id| !FAULTS_OF_THE_INVENTORY.contains(&id));
    raises_doubt_and_no_alarm(&bench, &healthy, &["/version/openshift", client_ca]);
}
