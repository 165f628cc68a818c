//! Deletes an API object, and keeps a copy of it in the cluster.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{
        COPY_KEY, COPY_NAMESPACE, CertificateSecret, Kind, ORIGINAL_ANNOTATION, ObjectRef,
        REMINDER, SavedObject,
    },
    plan::{
        Risk,
        by_hand::{Commands, Function, RunbookWriter, object::arguments},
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

    /// For an object of any kind, which may hold a secret. Its copy is a Secret.
    pub fn in_private(self) -> Self {
        Self { copy: CertificateSecret::named_in(COPY_NAMESPACE, &self.copy.name), ..self }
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

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { object, copy, comes_back, reminder } = self;
        let (kind, namespace) = (copy.kind.as_str(), copy.namespace.as_deref().unwrap_or_default());
        let of_copy = [kind, namespace, &copy.name, COPY_KEY].map(str::to_owned);
        let reminder =
            reminder.as_ref().map(|text| format!("{REMINDER}={text}")).unwrap_or_default();
        let marks = [format!("{ORIGINAL_ANNOTATION}={object}"), reminder];
        let verb = if *comes_back { "replace" } else { "create" };
        let run = writer.call(None, &DELETE, [&of_copy[..], &marks, &arguments(object)].concat());
        Commands::new(
            run,
            Some(writer.call(None, &RESTORE, [&of_copy[..], &[verb.to_owned()]].concat())),
        )
    }
}

/// `delete_with_copy secret|configmap NAMESPACE NAME KEY ORIGIN REMINDER OBJECT...`
///
/// The server refuses to create an object that has a version. `oc` refuses a budget with a status.
const DELETE: Function = Function::new(
    r#"
delete_with_copy() {
  local kind=("$1") copy=("$1/$3" "--namespace=$2"); [[ $1 != secret ]] || kind+=(generic)
  manifest=$(oc get "${@:7}" -o yaml | sed -e '/^metadata:/,/^[^ ]/{/^  \(resourceVersion\|uid\): /d}' -e '/^status:/,$d')
  printf '%s\n' "$manifest" | oc create "${kind[@]}" "--from-file=$4=/dev/stdin" "--namespace=$2" -- "$3"
  oc annotate "${copy[@]}" -- "$5" ${6:+"$6"}
  [[ ! $6 ]] || oc label "${copy[@]}" "${6%%=*}=true"
  oc delete "${@:7}"
}
"#,
);

/// `restore_from_copy secret|configmap NAMESPACE NAME KEY create|replace`
const RESTORE: Function = Function::new(
    r#"
restore_from_copy() {
  manifest=$(oc get "$1/$3" "--namespace=$2" -o "go-template={{index .data \"$4\"}}")
  [[ $1 != secret ]] || manifest=$(base64 -d <<<"$manifest")
  printf '%s\n' "$manifest" | oc "$5" -f -
  oc delete "$1/$3" "--namespace=$2"
}
"#,
);
