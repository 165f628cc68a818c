//! Puts the objects of a must-gather's files into the store, and says how many of them it has.

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{MustGather, files::Content, layout::Slot};
use crate::model::{Declaration, Gathered, Intake, Labels, Scope, Unread};

impl MustGather {
    /// Each file is parsed once, however many of the scopes it has objects for.
    pub(super) fn read_kind(&self, kind: &Declaration, scopes: &[Scope], intake: &mut Intake) {
        let files =
            self.files.iter().filter(|(slot, _)| slot.is_of(kind.id.resource)).collect_vec();
        for (slot, file) in &files {
            let wanted = scopes.iter().filter(|scope| scope.overlaps(&slot.scope)).collect_vec();
            if !wanted.is_empty()
                && let Err(error) = read_file(slot, file, &wanted, intake)
            {
                intake.mark_malformed(
                    slot.scope.clone(),
                    format!("{}: {error}", file.path.display()),
                );
            }
        }
        for scope in scopes {
            match self.shortfall(kind, scope, files.iter().map(|(slot, _)| slot)) {
                Some(unread) => intake.mark_unread(unread),
                None => intake.mark_read(scope.clone()),
            }
        }
    }

    /// Why these files may lack objects of the scope. `None` if they have all.
    fn shortfall<'a>(
        &self,
        kind: &Declaration,
        scope: &Scope,
        slots: impl Iterator<Item = &'a Slot>,
    ) -> Option<Unread> {
        let place = Scope { namespace: scope.namespace.clone(), ..Scope::default() };
        let slots = slots.filter(|slot| place.contains(&slot.scope)).collect_vec();
        let has_all = |slot: &&Slot| {
            slot.scope.contains(scope)
                || (self.is_whole && slot.implies_the_rest && kind.gathered != Gathered::Partly)
        };
        if slots.iter().any(has_all) {
            return None;
        }
        let namespace = scope.namespace.as_ref().map(|it| format!(" of {it}"));
        let what = format!("{}{}", kind.id.resource.plural, namespace.unwrap_or_default());
        let reason = match kind.gathered {
            Gathered::Partly if kind.id.resource.is_namespaced => {
                format!("a must-gather has the {what} of only the namespaces that it looked into")
            }
            Gathered::Partly => {
                format!("a must-gather has the {what} of only OpenShift's own operators")
            }
            _ if !slots.is_empty() => format!("the must-gather may have only some of the {what}"),
            Gathered::IfAny => {
                format!("the must-gather has no {what}: there were none, or none was gathered")
            }
            Gathered::Always => format!("the must-gather lacks the {what}"),
        };
        Some(Unread { scope: scope.clone(), reason, failed: kind.gathered == Gathered::Always })
    }
}

fn read_file(slot: &Slot, file: &Content, scopes: &[&Scope], intake: &mut Intake) -> Result<()> {
    let scopes = scopes.iter().map(|scope| (scope, scope.label_filter())).collect_vec();
    let newest = slot.resource.api_versions().next().unwrap_or_default();
    let mut has_nameless = false;
    for object in objects_in(slot, file)? {
        let Some(name) = object["metadata"]["name"].as_str() else {
            has_nameless = true;
            continue;
        };
        // Labels that cannot be parsed select the object, so that the store reports it.
        let labels = Option::<Labels>::deserialize(&object["metadata"]["labels"])
            .map(Option::unwrap_or_default);
        let is_wanted = scopes.iter().any(|(scope, selects)| {
            scope.name.as_ref().is_none_or(|it| it == name) && labels.as_ref().map_or(true, selects)
        });
        if is_wanted {
            let version = object["apiVersion"].as_str().unwrap_or(&newest);
            let list = Scope { name: None, ..slot.scope.clone() };
            intake.add(&list, version, &object.to_string(), &file.path.display());
        }
    }
    if has_nameless {
        bail!("it is empty, cut short, or holds something that is no API object");
    }
    Ok(())
}

pub(super) fn objects_in(slot: &Slot, file: &Content) -> Result<Vec<Value>> {
    let text = file.text()?;
    if slot.has_nothing_in(&text) {
        return Ok(Vec::new());
    }
    // The parser's own message may quote the file.
    let mut document: Value =
        serde_yaml::from_str(&text).map_err(|error| match error.location() {
            Some(location) => anyhow!("it is not valid YAML at line {}", location.line()),
            None => anyhow!("it is not one YAML document"),
        })?;
    Ok(match document.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        Some(Value::Null) => Vec::new(),
        _ => vec![document],
    })
}
