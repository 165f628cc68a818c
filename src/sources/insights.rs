//! An archive of the Insights Operator. It is a selection, so a missing object proves nothing.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::bundle::{
    Bundle, Role, Slot, alerts_in,
    files::{Content, Found},
    kinds, objects,
};
use crate::model::{Alerts, ClusterVersion, Declaration, InputKind, Intake, Kind, Scope, Unread};

pub struct Insights {
    files: Vec<(Slot, Content)>,
    alerts: Option<Content>,
}

/// `parts` is a path within the archive.
pub fn role_of(parts: &[&str]) -> Option<Role> {
    let ["config", folders @ .., file] = parts else { return None };
    let name = file.strip_suffix(".json")?;
    let (resource, namespace) = match *folders {
        [] if name == "alerts" => return Some(Role::Alerts),
        [] if name == "version" => ("clusterversions", None),
        // An IngressController is there without its status, which is all that a check reads.
        ["clusteroperator", "operator.openshift.io", kind] => (kind, None),
        ["pdbs", namespace] => ("poddisruptionbudgets", Some(namespace)),
        // Its signing requests have a shape of their own, without the request.
        ["certificatesigningrequests"] | ["configmaps", _] => return None,
        [folder] => (folder, None),
        [folder, namespace] => (folder, Some(namespace)),
        _ => return None,
    };
    let resource = kinds().map(|kind| kind.id.resource).find(|it| {
        (it.plural == resource || it.kind.eq_ignore_ascii_case(resource))
            && it.is_namespaced == namespace.is_some()
    })?;
    let scope = Scope { namespace: namespace.map(str::to_owned), ..Scope::default() };
    Some(Role::Objects(Slot { resource, scope, implies_the_rest: false }))
}

impl Insights {
    /// `None` for other files that happen to be in a folder called `config`.
    pub fn new(path: &Path, found: Vec<Found>) -> Result<Option<Self>> {
        let has_version = |it: &&Found| matches!(&it.place.role, Role::Objects(slot) if slot.is_of(&ClusterVersion::RESOURCE));
        let roots = found.iter().filter(has_version).map(|it| it.place.root.clone()).collect_vec();
        ensure!(
            roots.len() < 2,
            "{} holds more than one Insights archive; pass one of them",
            path.display()
        );
        let mut archive = Self { files: Vec::new(), alerts: None };
        for Found { place, file } in found.into_iter().filter(|it| roots.contains(&it.place.root)) {
            match place.role {
                Role::Objects(slot) => archive.files.push((slot, file)),
                _ => archive.alerts = Some(file),
            }
        }
        Ok((!roots.is_empty()).then_some(archive))
    }
}

impl Bundle for Insights {
    fn kind(&self) -> InputKind {
        InputKind::Insights
    }

    fn description(&self, name: &Path) -> String {
        format!("the Insights archive {}", name.display())
    }

    fn read_kind(&self, kind: &Declaration, scopes: &[Scope], intake: &mut Intake) {
        for (slot, file) in self.files.iter().filter(|(slot, _)| slot.is_of(kind.id.resource)) {
            let path = file.path.display();
            let added = objects::objects_in(slot, file).and_then(|mut all| {
                // An operator's settings have their name at the top.
                for object in all.iter_mut().filter(|it| it["name"].is_string()) {
                    object["metadata"] = json!({ "name": object["name"] });
                }
                objects::add(&all, slot, scopes, intake, &path)
            });
            if let Err(error) = added {
                intake.mark_malformed(slot.scope.clone(), format!("{path}: {error}"));
            }
        }
        for scope in scopes.iter().cloned() {
            let reason = "an Insights archive has only a selection".to_owned();
            match kind.id == ClusterVersion::ID {
                true => intake.mark_read(scope),
                false => intake.mark_unread(Unread { scope, reason, failed: false }),
            }
        }
    }

    fn alerts(&self) -> Option<Alerts> {
        self.alerts.as_ref().map(alerts_in)
    }
}
