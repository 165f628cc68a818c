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
            Commands, Function, RunbookWriter,
            object::{arguments, field_template, walk},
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
        match &self.value {
            Value::Null => write!(f, "remove {}", self.field),
            value => write!(f, "set {} to {value}", self.field),
        }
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
        let writing = match split_at_item(&field.path) {
            Some((list, name, rest)) => {
                let position =
                    walk(&field.path[..=list.len()], &(pointer(list) + "/{{$position}}"));
                ["write_item".to_owned(), position, json!(name).to_string(), pointer(rest)]
            }
            None => {
                let opening = keys(&field.path).map(|key| format!("{{{}: ", json!(key))).collect();
                ["write_key".to_owned(), opening, "}".repeat(field.path.len()), String::new()]
            }
        };
        let arguments =
            [&[value.to_string(), field_template(field)], &writing[..], &arguments(&field.object)]
                .concat();
        Commands::new(
            writer.call(None, &SET, &arguments),
            Some(writer.call(None, &RESET, &arguments)),
        )
    }
}

/// `write_key JSON OPENING CLOSING - OBJECT...` and `write_item JSON POSITION_TEMPLATE NAME REST OBJECT...`
///
/// A JSON patch addresses an item by its position, and tests that this is still the named one.
const WRITE: Function = Function::new(
    r#"
write_key() { oc patch "${@:5}" --type=merge -p "$2$1$3"; }
write_item() {
  item=$(oc get "${@:5}" -o "go-template=$2"); change="{\"op\": \"add\", \"path\": \"$item$4\", \"value\": $1}"
  [[ $1 != null ]] || change="{\"op\": \"remove\", \"path\": \"$item$4\"}"
  oc patch "${@:5}" --type=json -p "[{\"op\": \"test\", \"path\": \"$item/name\", \"value\": $3}, $change]"
}
"#,
);

/// `set_field JSON TEMPLATE WRITER WRITER_ARGUMENTS...`
const SET: Function = Function::new(r#"set_field() { now=$(oc get "${@:7}" -o "go-template=$2"); printf %s "${now:-null}" >"$backup"; "$3" "$1" "${@:4}"; }"#).using(&[&WRITE]);

/// With the same arguments.
const RESET: Function = Function::new(r#"
reset_field() {
  now=$(oc get "${@:7}" -o "go-template=$2"); [[ ${now:-null} == "$1" ]] || stop "the field has changed since this step"
  "$3" "$(<"$backup")" "${@:4}"
}
"#).using(&[&WRITE]);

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
