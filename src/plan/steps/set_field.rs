//! Sets one field of an API object.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Action, ObjectField, Risk, Segment,
        by_hand::{
            Commands, RunbookWriter, Script, Shell,
            object::{CURRENT, arguments, field_template, walk},
        },
    },
};

/// A null value removes the field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetField {
    pub field: ObjectField,
    pub value: Value,
}

impl Action {
    pub fn set(field: ObjectField, value: Value) -> Self {
        Self::SetField(SetField { field, value })
    }

    pub fn set_field(object: ObjectRef, path: &[&str], value: impl Into<Value>) -> Self {
        Self::set(ObjectField::new(object, path.iter().copied()), value.into())
    }
}

impl fmt::Display for SetField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {} to {}", self.field, self.value)
    }
}

impl StepKind for SetField {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("restore {}", self.field))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { field, value } = self;
        let start = (writer.with_backup(None).set_list("object", arguments(&field.object)))
            .set("value", &value.to_string())
            .set("template", &field_template(field))
            .then(CURRENT);
        let check = start.clone().then(IS_SET);
        Commands {
            run: with_write(start, field).then(SET).on(&Shell::Bastion),
            check: Some(check.on(&Shell::Bastion)),
            way_back: Some(with_write(check, field).then(RESET).on(&Shell::Bastion)),
            ..Commands::default()
        }
    }
}

// A JSON patch addresses an item by its position, and tests that this is still the named one.
const FIND_ITEM: &str = r#"pointer=$(oc get "${object[@]}" -o "go-template=$pointer_template")"#;
const WRITE_ITEM: &str = r#"
write() {
  local change="{\"op\": \"add\", \"path\": \"$pointer$rest\", \"value\": $1}"
  [[ $1 != null ]] || change="{\"op\": \"remove\", \"path\": \"$pointer$rest\"}"
  oc patch "${object[@]}" --type=json -p "[{\"op\": \"test\", \"path\": \"$pointer/name\", \"value\": $item}, $change]"
}
"#;
const WRITE_KEY: &str =
    r#"write() { oc patch "${object[@]}" --type=merge -p "$opening$1$closing"; }"#;
const SET: &str = r#"
[[ ! -e $backup ]] || stop "this step has been done already"
umask 077
mkdir -p "${backup%/*}"
write "$value"
printf %s "${current:-null}" >"$backup"
"#;
const IS_SET: &str =
    r#"[[ ${current:-null} == "$value" ]] || stop "the field is not as this step leaves it""#;
const RESET: &str = r#"
write "$(<"$backup")"
rm "$backup"
"#;

/// Defines `write JSON`.
fn with_write(script: Script, field: &ObjectField) -> Script {
    if let Some((list, name, rest)) = split_at_item(&field.path) {
        let position = pointer(list) + "/{{$position}}";
        return (script.set("item", &json!(name).to_string()))
            .set("pointer_template", &walk(&field.path[..=list.len()], &position))
            .set("rest", &pointer(rest))
            .then(FIND_ITEM)
            .then(WRITE_ITEM);
    }
    let opening: String = keys(&field.path).map(|key| format!("{{{}: ", json!(key))).collect();
    script.set("opening", &opening).set("closing", &"}".repeat(field.path.len())).then(WRITE_KEY)
}

fn split_at_item(path: &[Segment]) -> Option<(&[Segment], &str, &[Segment])> {
    path.iter().enumerate().find_map(|(position, segment)| match segment {
        Segment::Item { name } => Some((&path[..position], name.as_str(), &path[position + 1..])),
        Segment::Key(_) => None,
    })
}

fn keys(path: &[Segment]) -> impl Iterator<Item = &str> {
    path.iter().map(|(Segment::Key(key) | Segment::Item { name: key })| key.as_str())
}

fn pointer(path: &[Segment]) -> String {
    keys(path).map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}
