//! Deletes an API object, and keeps a copy of it in the cluster.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{
        COPY_KEY, COPY_NAMESPACE, Kind, ORIGINAL_ANNOTATION, ObjectRef, REMINDER, SavedObject,
    },
    plan::{
        Risk,
        by_hand::{Commands, RunbookWriter, Script, Shell, object::arguments},
    },
};

const LONGEST_NAME: usize = 253;

/// Deletes an API object, once a copy of it is in the cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Deletion {
    pub object: ObjectRef,
    /// A ConfigMap. A Secret is copied to a Secret in its own namespace, so it stays as private.
    pub copy: ObjectRef,
    /// A controller makes a new one, which `undo` overwrites.
    pub comes_back: bool,
    /// What every scan says for as long as the copy exists.
    pub reminder: Option<String>,
}

impl Deletion {
    /// `time` goes into the copy's name, so that each run has its own copy.
    pub fn of(object: ObjectRef, time: Timestamp) -> Self {
        let words = format!("ocp-fix-{}-{object}", time.strftime("%Y%m%d-%H%M%S"));
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let name: String = words.to_lowercase().chars().map(plain).take(LONGEST_NAME).collect();
        let name = name.trim_end_matches('-');
        let copy = match object.kind.as_str() {
            "secret" => object.sibling(name),
            _ => SavedObject::named_in(COPY_NAMESPACE, name),
        };
        Self { object, copy, comes_back: false, reminder: None }
    }

    pub fn is_secret(&self) -> bool {
        self.copy.kind == "secret"
    }
}

impl fmt::Display for Deletion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "delete {}, keeping a copy in {}", self.object, self.copy)
    }
}

impl StepKind for Deletion {
    fn risk(&self) -> Risk {
        Risk::Disruptive
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("restore {} from its copy", self.object))
    }

    fn by_hand(&self, _: &mut RunbookWriter) -> Commands {
        let Self { object, copy, comes_back, reminder } = self;
        let (kind, decode): (&[_], &[_]) = match self.is_secret() {
            true => (&["secret", "generic"], &["base64", "-d"]),
            false => (&["configmap"], &["cat"]),
        };
        let annotations = std::iter::once(format!("{ORIGINAL_ANNOTATION}={object}"))
            .chain(reminder.iter().map(|reminder| format!("{REMINDER}={reminder}")));
        let with_object = Script::new().set_list("object", arguments(object));
        let with_copy =
            |script: Script| script.set_list("copy", arguments(copy)).set("key", COPY_KEY);
        let mut run = (with_copy(with_object.clone()).set_list("kind", kind))
            .set("namespace", copy.namespace.as_deref().unwrap_or_default())
            .set("name", &copy.name)
            .set_list("annotations", annotations)
            .then(COPY);
        if reminder.is_some() {
            run = run.then(&format!(r#"oc label "${{copy[@]}}" {REMINDER}=true"#));
        }
        let way_back = (with_copy(Script::new()).set_list("decode", decode))
            .set("verb", if *comes_back { "replace" } else { "create" })
            .then(RESTORE);
        Commands {
            run: run.then(r#"oc delete "${object[@]}""#).on(&Shell::Bastion),
            check: (!comes_back).then(|| with_object.then(IS_DELETED).on(&Shell::Bastion)),
            way_back: Some(way_back.on(&Shell::Bastion)),
            ..Commands::default()
        }
    }
}

// The server refuses to create an object that has a version. `oc` refuses a budget with a status.
const COPY: &str = r#"
manifest=$(oc get "${object[@]}" -o yaml |
  sed -e '/^metadata:/,/^[^ ]/{/^  \(resourceVersion\|uid\): /d}' -e '/^status:/,$d')
printf '%s\n' "$manifest" | oc create "${kind[@]}" "--from-file=$key=/dev/stdin" "--namespace=$namespace" -- "$name"
oc annotate "${copy[@]}" -- "${annotations[@]}"
"#;
const IS_DELETED: &str = r#"
[[ $(oc get "${object[@]}" --ignore-not-found -o name) == '' ]] || stop "the object is still there"
"#;
const RESTORE: &str = r#"
manifest=$(oc get "${copy[@]}" -o "go-template={{index .data \"$key\"}}" | "${decode[@]}")
printf '%s\n' "$manifest" | oc "$verb" -f -
oc delete "${copy[@]}"
"#;
