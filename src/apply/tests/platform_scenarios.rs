//! The fixes that only OpenShift 4 has, on the states of its lab.

use std::sync::Arc;

use serde_json::Value;

use super::{
    bench::Moment,
    matrix::survives_everything,
    states::{self, LabFix},
    world::{Reaction, World, settings_of},
};
use crate::model::{ClusterVersion, KINDS, Kind};

/// `None` for a kind that ocp-fix does not read.
fn path_of(object: &Value) -> Option<String> {
    let resource =
        KINDS.iter().map(|kind| kind.id.resource).find(|it| object["kind"] == it.kind)?;
    Some(resource.object(object["metadata"]["namespace"].as_str(), states::name_of(object)).path())
}

/// The healthy cluster with these faults, before an update to 4.16.
pub fn lab_state(faults: &[&str]) -> Moment {
    let objects = states::objects_with(faults).into_values();
    let mut world = World {
        objects: objects.filter_map(|object| Some((path_of(&object)?, object))).collect(),
        next_release: "4.16".parse().ok(),
        ..World::default()
    };
    let history = world.object(&ClusterVersion::named("version"))["status"]["history"].clone();
    let running = history.as_array().unwrap().iter().find(|it| it["state"] == "Completed").unwrap();
    let minor: u32 =
        running["version"].as_str().unwrap().split('.').nth(1).unwrap().parse().unwrap();
    let kubernetes = format!("v1.{}.7", minor + 13);
    world.objects.insert("/version".into(), serde_json::json!({ "gitVersion": kubernetes }));
    Moment { world, files: [].into() }
}

pub fn calling_for(fix: &LabFix) -> Moment {
    let mut moment = lab_state(&[&fix.fault]);
    let input = &states::objects_with(&[&fix.fault])[&fix.changes];
    let change =
        |object: Value| (path_of(&object).unwrap(), Some(object).filter(|it| !states::is_gone(it)));
    moment.world.next_release = fix.upgrade_to.as_ref().map(|it| it.parse().unwrap());
    moment.world.reaction = fix.reaction().map(|objects| {
        Arc::new(Reaction {
            input: path_of(input).unwrap(),
            before: settings_of(input),
            changes: objects.into_iter().map(change).collect(),
        })
    });
    moment
}

#[test]
fn each_fix_of_openshift_4() {
    for fix in LabFix::all() {
        println!("{}", fix.id);
        survives_everything(&fix.id, None, &calling_for(&fix));
    }
}
