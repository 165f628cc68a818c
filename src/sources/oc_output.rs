//! The saved output of `oc get -o json` or `-o yaml`, which adds what a must-gather lacks.
//!
//! A list does not say what it was asked for. It counts as whole if its file has a name from
//! [`Query::command`](crate::model::Query::command), or if it spans namespaces, which takes `-A`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::bundle::{Bundle, Role, Slot, alerts_in, files::Found, kinds, objects};
use crate::model::{
    Alerts, Declaration, InputKind, Intake, Release, Resource, Scope, SourceState, Unread,
};

const BOOTSTRAPPER_OF_3: &str = "system:serviceaccount:openshift-infra:node-bootstrapper";
const NAMESPACES_OF_3: [&str; 2] = ["openshift-web-console", "kube-service-catalog"];

#[derive(Default)]
pub struct OcOutput {
    lists: Vec<List>,
    alerts: Option<Alerts>,
}

struct List {
    origin: String,
    slot: Slot,
    is_whole: bool,
    objects: Vec<Value>,
}

/// Knows `all-PLURAL.json` and `PLURAL-in-NAMESPACE.json`, and the same as `.yaml`.
pub fn role_of(parts: &[&str]) -> Option<Role> {
    let [file] = parts else { return None };
    let stem = file.strip_suffix(".json").or(file.strip_suffix(".yaml"))?;
    let (plural, scope) = match stem.strip_prefix("all-") {
        Some("alerts") => return Some(Role::Alerts),
        Some(plural) => (plural, Scope::everything()),
        None => stem.split_once("-in-").map(|(plural, it)| (plural, Scope::namespace(it)))?,
    };
    let resource = kinds().map(|kind| kind.id.resource).find(|it| it.plural == plural)?;
    Some(Role::Objects(Slot { resource, scope, implies_the_rest: false }))
}

impl OcOutput {
    /// From files with the names that the verdict's commands give them.
    pub fn of_files(found: Vec<Found>) -> Result<Self> {
        let mut output = Self::default();
        for Found { place, file } in found {
            let origin = file.path.display().to_string();
            match place.role {
                Role::Objects(slot) => {
                    let list = file.text().and_then(|text| List::whole(&origin, slot, &text));
                    output.lists.push(list.with_context(|| format!("cannot read {origin}"))?);
                }
                _ => output.alerts = Some(alerts_in(&file)),
            }
        }
        Ok(output)
    }

    /// A cluster that has these objects and no others.
    pub fn of_examples(objects: &[Value]) -> Result<Self> {
        let is_of = |object: &Value, resource: &Resource| {
            object["kind"] == resource.kind
                && resource.api_versions().any(|version| object["apiVersion"] == version)
        };
        for (number, object) in (1..).zip(objects) {
            ensure!(
                resources().any(|resource| is_of(object, resource)),
                "no check reads object {number}; compare its apiVersion and kind with the rule"
            );
        }
        let list = |resource| List {
            origin: "the case".to_owned(),
            slot: Slot { resource, scope: Scope::everything(), implies_the_rest: false },
            is_whole: true,
            objects: objects.iter().filter(|it| is_of(it, resource)).cloned().collect(),
        };
        let resources = resources().unique_by(|it| (it.group, it.plural));
        Ok(Self { lists: resources.map(list).collect(), alerts: None })
    }

    /// From one file of any name. `None` if it has neither alerts nor an object that checks read.
    pub fn of_text(path: &Path, text: &str) -> Result<Option<Self>> {
        let origin = path.display().to_string();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(Role::Objects(slot)) = role_of(&[&name]) {
            let list = List::whole(&origin, slot, text)
                .with_context(|| format!("cannot read {origin}"))?;
            return Ok(Some(Self { lists: vec![list], alerts: None }));
        }
        let alerts = Alerts::parse(text, &origin);
        // `[]` could be anything.
        if matches!(alerts.state, SourceState::Read(_)) && text.contains("alert") {
            return Ok(Some(Self { lists: Vec::new(), alerts: Some(alerts) }));
        }
        let Ok(document) = objects::parse(text) else { return Ok(None) };
        let is_list = document["kind"] == "List";
        let by_kind = objects::items_of(document).into_iter().filter_map(|object| {
            let is_own = |version: String| object["apiVersion"] == version;
            Some((
                resources()
                    .find(|it| object["kind"] == it.kind && it.api_versions().any(is_own))?,
                object,
            ))
        });
        let lists = by_kind.into_group_map().into_iter().map(|(resource, objects)| List {
            origin: origin.clone(),
            slot: Slot { resource, scope: Scope::everything(), implies_the_rest: false },
            is_whole: is_list && !objects.iter().map(|it| &it["metadata"]["namespace"]).all_equal(),
            objects,
        });
        let lists = lists.collect_vec();
        Ok((!lists.is_empty()).then_some(Self { lists, alerts: None }))
    }
}

impl List {
    fn whole(origin: &str, slot: Slot, text: &str) -> Result<Self> {
        let document = objects::parse(text)?;
        // `kind` comes after `items`, so a file that is cut short lacks it.
        let is_list = document["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        ensure!(is_list, "it is not a whole list; run its command again");
        let objects = objects::items_of(document);
        let kind = slot.resource.kind;
        ensure!(
            objects.iter().all(|it| it["kind"].as_str().is_none_or(|it| it == kind)),
            "its name says that it holds {}, and it holds something else; rename it",
            slot.resource.plural
        );
        Ok(Self { origin: origin.to_owned(), slot, is_whole: true, objects })
    }
}

impl OcOutput {
    fn objects(&self) -> impl Iterator<Item = &Value> {
        self.lists.iter().flat_map(|list| &list.objects)
    }
}

/// Of either major release. Secrets are never read.
fn resources() -> impl Iterator<Item = &'static Resource> {
    let of_3 =
        Declaration::all().filter(|kind| !kind.is_read_on(4) && kind.id.resource.kind != "Secret");
    kinds().chain(of_3).map(|kind| kind.id.resource)
}

fn kubelet_version(object: &Value) -> Option<&str> {
    object["status"]["nodeInfo"]["kubeletVersion"].as_str()
}

fn major_shown_by(object: &Value) -> Option<u16> {
    if let Some(version) = kubelet_version(object) {
        return Some(if Release::under_kubernetes(version).is_some() { 3 } else { 4 });
    }
    let is_own_kind = |kind: &Declaration| {
        !kind.is_read_on(3)
            && kind.id.resource.group.ends_with("openshift.io")
            && object["kind"] == kind.id.resource.kind
    };
    let container = object["status"]["containerStatuses"][0]["containerID"].as_str();
    let namespace = object["metadata"]["namespace"].as_str();
    if kinds().any(is_own_kind) {
        Some(4)
    } else {
        let is_of_3 = object["spec"]["username"] == BOOTSTRAPPER_OF_3
            || container.is_some_and(|id| id.starts_with("docker://"))
            || namespace.is_some_and(|it| NAMESPACES_OF_3.contains(&it));
        is_of_3.then_some(3)
    }
}

impl Bundle for OcOutput {
    fn kind(&self) -> InputKind {
        InputKind::OcOutput
    }

    fn major(&self) -> Option<u16> {
        self.objects().filter_map(major_shown_by).max()
    }

    fn kubernetes_version(&self) -> Option<String> {
        let versions = self.objects().filter_map(kubelet_version);
        let of_3 = versions.filter_map(|it| Some((Release::under_kubernetes(it)?, it)));
        of_3.max().map(|(_, version)| version.to_owned())
    }

    fn description(&self, name: &Path) -> String {
        format!("the output of oc in {}", name.display())
    }

    fn read_kind(&self, kind: &Declaration, scopes: &[Scope], intake: &mut Intake) {
        let lists = self.lists.iter().filter(|list| list.slot.is_of(kind.id.resource));
        for List { origin, slot, objects, .. } in lists.clone() {
            if let Err(error) = objects::add(objects, slot, scopes, intake, origin) {
                intake.mark_malformed(slot.scope.clone(), format!("{origin}: {error}"));
            }
        }
        for scope in scopes.iter().cloned() {
            let reason = "none of the files is known to have all of them".to_owned();
            match lists.clone().any(|list| list.is_whole && list.slot.scope.contains(&scope)) {
                true => intake.mark_read(scope),
                false => intake.mark_unread(Unread { scope, reason, failed: false }),
            }
        }
    }

    fn alerts(&self) -> Option<Alerts> {
        self.alerts.clone()
    }
}
