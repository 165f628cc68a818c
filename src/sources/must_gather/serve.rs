//! Answers requests from the files. What was not gathered is an error, or comes with a caveat.

use std::{collections::BTreeMap, sync::PoisonError};

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::{
    MustGather,
    files::Content,
    layout::{Coverage, Slot},
    request::Request,
};
use crate::access::{Api, ApiError, Method};

impl Api for MustGather {
    fn call(&self, method: Method, path: &str, _body: Option<&Value>) -> Result<String, ApiError> {
        let request = Request::parse(path).filter(|_| method == Method::GET);
        let request = request.ok_or_else(|| not_gathered(path))?;
        let Slot { kind, namespace, name } = &request.slot;
        let files = self.files.iter().filter(|(slot, _)| {
            std::ptr::eq(slot.kind, *kind) && (namespace.is_none() || slot.namespace == *namespace)
        });
        let files = files.collect_vec();
        // In a namespace, single files are only those that something else referred to.
        let is_whole = files.iter().any(|(slot, _)| slot.name.is_none() || namespace.is_none());
        let place = namespace.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
        let lacking = || not_gathered(&format!("the {}{place}", kind.resource));

        let candidates = files
            .iter()
            .filter(|(slot, _)| name.is_none() || slot.name.is_none() || slot.name == *name);
        let mut objects = BTreeMap::new();
        for (slot, file) in candidates {
            let unreadable =
                |error| ApiError::NotGathered(format!("{}: {error}", file.path.display()));
            let all = objects_in(slot, file).map_err(unreadable)?;
            // An object may be in a list and in a file of its own.
            objects.extend(all.iter().filter(|object| request.selects(object)).map(|object| {
                ((&slot.namespace, object["metadata"]["name"].to_string()), object.to_string())
            }));
        }
        if name.is_some() {
            let missing = || if is_whole { ApiError::NotFound } else { lacking() };
            return objects.into_values().next().ok_or_else(missing);
        }
        let what = format!("{}{place}", kind.resource);
        match (kind.coverage, is_whole) {
            (Coverage::Partial(subject), _) => self.note(
                subject,
                format!("a must-gather has the {what} of only the namespaces that it looked into"),
            ),
            (_, true) => {}
            (Coverage::Optional(subject), false) => self.note(
                subject,
                format!("the must-gather has no {what}: there were none, or none was gathered"),
            ),
            (Coverage::Whole, false) => return Err(lacking()),
        }
        Ok(format!(r#"{{"items":[{}]}}"#, objects.into_values().join(",")))
    }
}

impl MustGather {
    fn note(&self, subject: &str, caveat: String) {
        self.caveats
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(subject.to_owned(), caveat);
    }
}

fn not_gathered(what: &str) -> ApiError {
    ApiError::NotGathered(format!("the must-gather lacks {what}"))
}

fn objects_in(slot: &Slot, file: &Content) -> Result<Vec<Value>> {
    let text = file.text()?;
    if slot.kind.has_nothing_in(&text) {
        return Ok(Vec::new());
    }
    // The parser's own message may quote the file.
    let mut document: Value =
        serde_yaml::from_str(&text).map_err(|error| match error.location() {
            Some(location) => anyhow!("it is not valid YAML at line {}", location.line()),
            None => anyhow!("it is not one YAML document"),
        })?;
    let objects = match document.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        Some(Value::Null) => Vec::new(),
        _ => vec![document],
    };
    let is_object = |object: &Value| object["metadata"]["name"].is_string();
    ensure!(objects.iter().all(is_object), "it is empty, cut short, or holds no API object");
    Ok(objects)
}
