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
        by_hand::{Commands, RunbookWriter, Shell, object::arguments, rewrite},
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
        let old = writer.texts.config_maps.get(&self.from).map(ExposeSecret::expose_secret);
        let texts = old.and_then(|old| Some((old, self.edited(old).ok()?)));
        let exact = texts.as_ref().and_then(|(old, new)| {
            let (guard, printer) = (rewrite::expect_text(old), rewrite::of_whole(old, new)?);
            Some(format!("{guard}\n{printer} >\"$work/new\"\nmv \"$work/new\" \"$file\""))
        });
        let start = writer.with_backup(None).set_list("to", arguments(&self.to));
        let run = (start.clone().set_list("from", arguments(&self.from)))
            .set("namespace", self.to.namespace.as_deref().unwrap_or_default())
            .set("name", &self.to.name)
            .set("edited", &self.key)
            .then(EXTRACT)
            .then(exact.as_deref().unwrap_or(r#"${EDITOR:-vi} "$file" </dev/tty"#))
            .then(CREATE);
        let check = start.then(IS_AS_CREATED);
        Commands {
            diff: texts.map(|(old, new)| Diff::between(old, &new, |index| index + 1).to_string()),
            note: exact.is_none().then(|| {
                let edits = json!(self.edits);
                format!("The ConfigMap's text is not available, so the command opens an editor. Make these changes: {edits}")
            }),
            run: run.on(&Shell::Bastion),
            check: Some(check.on(&Shell::Bastion)),
            way_back: Some(check.then(r#"oc delete "${to[@]}""#).on(&Shell::Bastion)),
        }
    }
}

const EXTRACT: &str = r#"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/data"
keys=$(oc get "${from[@]}" -o go-template='{{range $key, $_ := .data}}{{$key}} {{end}}')
for key in $keys; do
  oc get "${from[@]}" -o "go-template={{index .data \"$key\"}}" >"$work/data/$key"
done
file=$work/data/$edited
"#;
const CREATE: &str = r#"
oc create configmap --from-file="$work/data" "--namespace=$namespace" -- "$name"
umask 077
mkdir -p "${backup%/*}"
oc get "${to[@]}" -o go-template='{{.metadata.resourceVersion}}' >"$backup"
"#;
const IS_AS_CREATED: &str = r#"
[[ $(oc get "${to[@]}" -o go-template='{{.metadata.resourceVersion}}') == "$(<"$backup")" ]] ||
  stop "the ConfigMap is not as this step leaves it"
"#;
