//! Sets a label or an annotation of an API object.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Action, ObjectField, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            object::{arguments, entry_template},
        },
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetMetadata {
    pub entry: MetadataEntry,
    pub value: String,
}

impl fmt::Display for SetMetadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {} to {:?}", self.entry, self.value)
    }
}

impl Action {
    pub fn label(object: ObjectRef, key: &str, value: &str) -> Self {
        Self::set_metadata(object, MetadataKind::Label, key, value)
    }

    pub fn annotate(object: ObjectRef, key: &str, value: &str) -> Self {
        Self::set_metadata(object, MetadataKind::Annotation, key, value)
    }

    fn set_metadata(object: ObjectRef, kind: MetadataKind, key: &str, value: &str) -> Self {
        let entry = MetadataEntry { object, kind, key: key.to_owned() };
        Self::SetMetadata(SetMetadata { entry, value: value.to_owned() })
    }
}

/// A label or an annotation of an API object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MetadataEntry {
    pub object: ObjectRef,
    pub kind: MetadataKind,
    pub key: String,
}

impl MetadataEntry {
    pub fn field(&self) -> ObjectField {
        let section = format!("{}s", self.kind.name());
        ObjectField::new(self.object.clone(), ["metadata", &section, &self.key])
    }
}

impl fmt::Display for MetadataEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {} of {}", self.kind.name(), self.key, self.object)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetadataKind {
    Label,
    Annotation,
}

impl MetadataKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Annotation => "annotation",
        }
    }
}

impl StepKind for SetMetadata {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("restore {}", self.entry))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { entry, value } = self;
        let verb = match entry.kind {
            MetadataKind::Label => "label",
            MetadataKind::Annotation => "annotate",
        };
        let own =
            [verb, &entry.key, value, &entry_template(entry.kind, &entry.key)].map(str::to_owned);
        let arguments = [&own[..], &arguments(&entry.object)].concat();
        Commands::new(
            writer.call(None, &SET, &arguments),
            Some(writer.call(None, &RESET, &arguments)),
        )
    }
}

/// `set_entry label|annotate KEY VALUE TEMPLATE OBJECT...`
const SET: Function = Function::new(
    r#"set_entry() { oc get "${@:5}" -o "go-template=$4" >"$backup"; oc "$1" "${@:5}" --overwrite -- "$2=$3"; }"#,
);

/// With the same arguments. `key-` removes an entry, and the backup holds `=value` if there was one.
const RESET: Function = Function::new(
    r#"
reset_entry() {
  [[ $(oc get "${@:5}" -o "go-template=$4") == "=$3" ]] || stop "$2 has changed since this step"
  before=$(<"$backup"); oc "$1" "${@:5}" --overwrite -- "$2${before:--}"
}
"#,
);
