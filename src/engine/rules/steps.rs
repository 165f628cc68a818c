//! A rule's fix: steps on the object that it has found.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::{
    Place,
    cel::{Names, Scope, Template},
    spec::StepSpec,
};
use crate::{
    formats::{
        fields::{EACH, Fields},
        mask, pattern,
    },
    model::{Cx, ObjectRef, Resource},
    plan::{Action, DeletePod, Deletion, Impact, ObjectField, Segment, Step},
};

/// Deleting one of these deletes data or machines, which no saved copy brings back.
const NEVER_DELETED: [&str; 11] = [
    "baremetalhosts",
    "clusterversions",
    "controlplanemachinesets",
    "customresourcedefinitions",
    "machines",
    "machinesets",
    "namespaces",
    "nodes",
    "persistentvolumeclaims",
    "persistentvolumes",
    "projects",
];
const NODE_OF_POD: [&str; 2] = ["spec", "nodeName"];
const FINALIZERS: [&str; 2] = ["metadata", "finalizers"];
const OWNERS: [&str; 2] = ["metadata", "ownerReferences"];

pub enum RuleStep {
    /// A label or an annotation is a field whose value is always text.
    Set {
        path: Vec<Segment>,
        to: NewValue,
    },
    Delete,
}

pub enum NewValue {
    Fixed(Value),
    Computed(Template),
}

impl RuleStep {
    pub fn compile(spec: &StepSpec, place: &Place, names: &Names) -> Result<Self> {
        let entry = |map: &str, key: &str| vec!["metadata".into(), map.into(), key.into()];
        let StepSpec { set, remove, label, annotate, delete, to } = spec;
        let path = match (set, remove, label, annotate, delete, to.is_some()) {
            (Some(path), None, None, None, None, true)
            | (None, Some(path), None, None, None, false) => {
                parse_path(path).with_context(|| place.to_string())?
            }
            (None, None, Some(key), None, None, true) => entry("labels", key),
            (None, None, None, Some(key), None, true) => entry("annotations", key),
            (None, None, None, None, Some(true), false) => return Ok(Self::Delete),
            _ => bail!(
                "{place}: a step is `set`, `label` or `annotate` with `to`, or `remove`, or `delete: true`"
            ),
        };
        let to = match to.clone().unwrap_or_default() {
            Value::String(text) => {
                NewValue::Computed(Template::compile(&text, &place.at("to"), names)?)
            }
            Value::Array(_) | Value::Object(_) => {
                bail!("{}: set each field by itself", place.at("to"))
            }
            other => NewValue::Fixed(other),
        };
        Ok(Self::Set { path, to })
    }

    /// Refuses what no rule may do, whatever the object.
    pub fn check(&self, resource: &Resource) -> Result<()> {
        let Self::Set { path, .. } = self else {
            ensure!(
                !NEVER_DELETED.contains(&resource.plural),
                "a rule cannot delete {}, because undo could not bring back what goes with them",
                resource.plural
            );
            return Ok(());
        };
        let keys: Vec<_> = path.iter().map(key_of).collect();
        ensure!(
            !(resource.plural == "clusterversions" && keys.contains(&"desiredUpdate")),
            "ocp-fix never starts an update"
        );
        ensure!(keys[0] != "status", "only its controller writes the status of an object");
        ensure!(
            !keys.iter().any(|key| *key == "env" || mask::is_secret_name(key)),
            "this field may hold a secret, and a journal must hold none"
        );
        Ok(())
    }

    /// Adds what it reads, by variable.
    pub fn add_reads(&self, reads: &mut Fields, is_pod: bool) {
        let mut add = |path: &[&str], fields| reads.add(&[&["object"], path].concat(), fields);
        match self {
            Self::Set { path, to } => {
                let mut keys = Vec::new();
                for segment in path {
                    if let Segment::Item { .. } = segment {
                        add(&[&keys[..], &[EACH, "name"]].concat(), &Fields::All);
                    }
                    keys.push(if let Segment::Key(key) = segment { key } else { EACH });
                }
                add(&keys, &Fields::All);
                if let NewValue::Computed(template) = to {
                    template.reads().for_each(|it| reads.merge(it));
                }
            }
            Self::Delete if is_pod => {
                add(&NODE_OF_POD, &Fields::All);
                add(&[OWNERS[0], OWNERS[1], EACH, "controller"], &Fields::All);
            }
            Self::Delete => add(&FINALIZERS, &Fields::All),
        }
    }

    /// `json` is the object as it was read. An error leaves it to the runbook.
    pub fn plan(&self, cx: Cx, object: &ObjectRef, json: &Value, scope: &Scope) -> Result<Step> {
        let field = |path: &[&str]| ObjectField::new(object.clone(), path.iter().copied());
        let items =
            |path| field(path).value_in(json).and_then(Value::as_array).into_iter().flatten();
        match self {
            Self::Set { path, to } => {
                let field = ObjectField::new(object.clone(), path.clone());
                Ok(setting(field, json, to.evaluate(scope)?)?.into())
            }
            Self::Delete if is_pod(object) => {
                ensure!(
                    items(&OWNERS).any(|it| it["controller"] == true),
                    "No controller would create the pod again."
                );
                let node = field(&NODE_OF_POD).value_in(json).and_then(Value::as_str);
                let node = node.context("The pod has no node yet.")?.to_owned();
                Ok(Action::DeletePod(DeletePod { pod: object.clone(), node }).into())
            }
            Self::Delete => {
                ensure!(
                    items(&FINALIZERS).next().is_none(),
                    "It has finalizers, so its controller would delete more than undo could bring back."
                );
                let loss =
                    "What the object owns is deleted with it, and undo creates only the object.";
                let deletion = Deletion::of(object.clone(), cx.now()).in_private();
                Ok(Action::Delete(deletion).with([Impact::Irreversible(loss.to_owned())]))
            }
        }
    }
}

impl NewValue {
    fn evaluate(&self, scope: &Scope) -> Result<Value> {
        match self {
            Self::Fixed(value) => Ok(value.clone()),
            Self::Computed(it) => {
                it.value(scope).map_err(|it| anyhow!("Its new value is not known: {it}"))
            }
        }
    }
}

fn is_pod(object: &ObjectRef) -> bool {
    (&*object.api_version, &*object.kind) == ("v1", "pod")
}

/// The journal holds the old and the new value, so both must be small and free of secrets.
fn setting(field: ObjectField, json: &Value, new: Value) -> Result<Action> {
    for value in field.value_in(json).into_iter().chain([&new]) {
        ensure!(
            !value.is_array() && !value.is_object(),
            "A step changes one string, number or boolean, and {field} would be a list or a map."
        );
        ensure!(!value.as_str().is_some_and(mask::is_masked), "{field} may hold a secret.");
    }
    for (at, segment) in field.path.iter().enumerate() {
        let Segment::Item { name } = segment else { continue };
        let list = ObjectField::new(field.object.clone(), field.path[..at].to_vec());
        let items = list.value_in(json).and_then(Value::as_array).into_iter().flatten();
        ensure!(
            items.filter(|it| it["name"] == **name).count() < 2,
            "{list} has several items called {name}."
        );
    }
    ensure!(field.patch(json, &new).is_some(), "There is no {field}.");
    let text = new.as_str().map_or_else(|| new.to_string(), str::to_owned);
    Ok(match &field.path.iter().map(key_of).collect::<Vec<_>>()[..] {
        ["metadata", "labels", key] if !new.is_null() => {
            Action::label(field.object.clone(), key, &text)
        }
        ["metadata", "annotations", key] if !new.is_null() => {
            Action::annotate(field.object.clone(), key, &text)
        }
        _ => Action::set(field, new),
    })
}

fn key_of(segment: &Segment) -> &str {
    let (Segment::Key(key) | Segment::Item { name: key }) = segment;
    key
}

/// Reads `spec.replicas`, `metadata.labels['a.b/c']` and `spec.containers[name=web].image`.
fn parse_path(text: &str) -> Result<Vec<Segment>> {
    let segment = pattern!(r#"^(?:\.([\w-]+)|\['([^']+)'\]|\["([^"]+)"\]|\[name=([^\]]+)\])"#);
    let whole = format!(".{}", text.strip_prefix("object.").unwrap_or(text));
    let (mut rest, mut path) = (whole.as_str(), Vec::new());
    while !rest.is_empty() {
        let found = segment.captures(rest).context(
            "write the field like spec.replicas, metadata.labels['a.b/c'] or spec.containers[name=web].image; it cannot hold an expression",
        )?;
        path.extend(found.iter().skip(1).take(3).flatten().map(|it| it.as_str().into()));
        path.extend(found.get(4).map(|it| Segment::Item { name: it.as_str().to_owned() }));
        rest = &rest[found[0].len()..];
    }
    Ok(path)
}
