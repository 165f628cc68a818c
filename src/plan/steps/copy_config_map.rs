//! Creates a ConfigMap as an edited copy of another.

use std::fmt;

use anyhow::Result;
use itertools::Itertools;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Diff, Edit, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            object::arguments,
            rewrite::{self, REWRITE},
        },
    },
};

/// A new ConfigMap with the data of another, one key of which is edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfigMapCopy {
    pub from: ObjectRef,
    pub to: ObjectRef,
    pub key: String,
    pub edits: Vec<Edit>,
}

impl ConfigMapCopy {
    pub fn edited(&self, text: &str) -> Result<String> {
        let edit = |text: String, edit: &Edit| edit.apply(&self.key, Some(&text));
        self.edits.iter().try_fold(text.to_owned(), edit)
    }
}

impl fmt::Display for ConfigMapCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "create {} from {}, and in its {} {}",
            self.to,
            self.from.name,
            self.key,
            self.edits.iter().join(", ")
        )
    }
}

impl StepKind for ConfigMapCopy {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("delete {}", self.to))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { from, to, key, edits } = self;
        let old = writer.texts.config_maps.get(from).map(ExposeSecret::expose_secret);
        let texts = old.and_then(|old| Some((old, self.edited(old).ok()?)));
        let pieces = texts.as_ref().and_then(|(old, new)| rewrite::of_whole(Some(old), new));
        let diff = texts.map(|(old, new)| Diff::between(old, &new, |index| index + 1).to_string());
        let note = pieces.is_none().then(|| {
            format!("The ConfigMap's text is not available, so the command opens an editor. Make these changes: {}", json!(edits))
        });
        let namespaces = [from, to].map(|it| it.namespace.clone().unwrap_or_default());
        let names = [&namespaces[0], &from.name, &namespaces[1], &to.name, key];
        let run = writer.call(None, &COPY, names.into_iter().chain(pieces.iter().flatten()));
        Commands { diff, note, run, way_back: Some(writer.call(None, &REMOVE, arguments(to))) }
    }
}

/// `copy_config_map NAMESPACE FROM NAMESPACE TO KEY [PIECE...]`. With no pieces, it opens an editor.
const COPY: Function = Function::new(r#"
copy_config_map() {
  work=$(mktemp -d); trap 'rm -rf "$work"' EXIT; mkdir "$work/data"
  keys=$(oc get "configmap/$2" "--namespace=$1" -o go-template='{{range $key, $_ := .data}}{{$key}} {{end}}')
  for key in $keys; do oc get "configmap/$2" "--namespace=$1" -o "go-template={{index .data \"$key\"}}" >"$work/data/$key"; done
  if (($# > 5)); then rewrite "$work/data/$5" "${@:6}" >"$work/new"; mv "$work/new" "$work/data/$5"; else ${EDITOR:-vi} "$work/data/$5" </dev/tty; fi
  oc create configmap --from-file="$work/data" "--namespace=$3" -- "$4"
  oc get "configmap/$4" "--namespace=$3" -o go-template='{{.metadata.resourceVersion}}' >"$backup"
}
"#).using(&[&REWRITE]);

/// `remove_config_map OBJECT...`
const REMOVE: Function = Function::new(
    r#"
remove_config_map() {
  [[ $(oc get "$@" -o go-template='{{.metadata.resourceVersion}}') == "$(<"$backup")" ]] || stop "the ConfigMap has changed since this step"
  oc delete "$@"
}
"#,
);
