//! Parses files of API objects, and puts the objects into the store.

use std::fmt::Display;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{Slot, files::Content};
use crate::model::{Intake, Labels, Scope};

/// Each file is parsed once, however many of the scopes it has objects for.
pub fn add_file(slot: &Slot, file: &Content, scopes: &[Scope], intake: &mut Intake) {
    let path = file.path.display();
    if scopes.iter().any(|scope| scope.overlaps(&slot.scope))
        && let Err(error) =
            objects_in(slot, file).and_then(|all| add(&all, slot, scopes, intake, &path))
    {
        intake.mark_malformed(slot.scope.clone(), format!("{path}: {error}"));
    }
}

/// Adds those of a slot's objects that are in one of the scopes.
pub fn add(
    objects: &[Value],
    slot: &Slot,
    scopes: &[Scope],
    intake: &mut Intake,
    origin: &dyn Display,
) -> Result<()> {
    let scopes = scopes.iter().filter(|scope| scope.overlaps(&slot.scope));
    let scopes = scopes.map(|scope| (scope, scope.label_filter())).collect_vec();
    let newest = slot.resource.api_versions().next().unwrap_or_default();
    for object in objects {
        let metadata = &object["metadata"];
        let Some(name) = metadata["name"].as_str() else { continue };
        let namespace = metadata["namespace"].as_str().map(str::to_owned);
        let own = Scope { namespace, name: Some(name.to_owned()), ..Scope::default() };
        // Labels that cannot be parsed select the object, so that the store reports it.
        let labels =
            Option::<Labels>::deserialize(&metadata["labels"]).map(Option::unwrap_or_default);
        let is_wanted = (scopes.iter())
            .any(|(scope, selects)| scope.overlaps(&own) && labels.as_ref().map_or(true, selects));
        if is_wanted {
            let version = object["apiVersion"].as_str().unwrap_or(&newest);
            let list = Scope { name: None, ..slot.scope.clone() };
            intake.add(&list, version, &object.to_string(), origin);
        }
    }
    ensure!(
        objects.iter().all(|object| object["metadata"]["name"].is_string()),
        "it is empty, cut short, or holds something that is no API object"
    );
    Ok(())
}

pub fn objects_in(slot: &Slot, file: &Content) -> Result<Vec<Value>> {
    let text = file.text()?;
    Ok(if slot.has_nothing_in(&text) { Vec::new() } else { items_of(parse(&text)?) })
}

/// The parser's own message may quote the file.
pub fn parse(text: &str) -> Result<Value> {
    // JSON is also YAML, and its own parser is far faster.
    serde_json::from_str(text).or_else(|_| serde_yaml::from_str(text)).map_err(|error| match error
        .location()
    {
        Some(location) => anyhow!("it is not valid YAML at line {}", location.line()),
        None => anyhow!("it is not one YAML document"),
    })
}

/// The objects of a list, or the one object.
pub fn items_of(mut document: Value) -> Vec<Value> {
    match document.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        Some(Value::Null) => Vec::new(),
        _ => vec![document],
    }
}
