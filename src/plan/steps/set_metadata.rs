//! Sets a label or an annotation of an API object.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Action, ObjectField, Risk,
        by_hand::{
            Commands, RunbookWriter, Shell,
            object::{CURRENT, arguments, entry_template},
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
        let start = (writer.with_backup(None).set_list("object", arguments(&entry.object)))
            .set("key", &entry.key)
            .set("value", value)
            .set("template", &entry_template(entry.kind, &entry.key))
            .then(CURRENT);
        let check = start.clone().then(IS_SET);
        Commands {
            run: start.set("verb", verb).then(SET).on(&Shell::Bastion),
            check: Some(check.on(&Shell::Bastion)),
            way_back: Some(check.set("verb", verb).then(RESET).on(&Shell::Bastion)),
            ..Commands::default()
        }
    }
}

const SET: &str = r#"
[[ ! -e $backup ]] || stop "this step has been done already"
umask 077
mkdir -p "${backup%/*}"
oc "$verb" "${object[@]}" --overwrite -- "$key=$value"
printf %s "$current" >"$backup"
"#;
const IS_SET: &str = r#"[[ $current == "=$value" ]] || stop "$key is not as this step leaves it""#;
// `key-` removes an entry, and the backup holds `=value` if there was one.
const RESET: &str = r#"
before=$(<"$backup")
oc "$verb" "${object[@]}" --overwrite -- "$key${before:--}"
rm "$backup"
"#;
