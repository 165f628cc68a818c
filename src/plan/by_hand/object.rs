//! API objects, through the subcommands that `oc` shares with `kubectl`.

use secrecy::ExposeSecret;
use serde_json::json;

use super::{Author, Commands, Shell, file, rewrite};
use crate::{
    model::ObjectRef,
    plan::{ConfigMapCopy, Diff, MetadataEntry, step::MetadataKind},
};

pub const CURRENT: &str = r#"current=$(oc get "${object[@]}" -o "go-template=$template")"#;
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

impl Author<'_> {
    pub(super) fn set_metadata(&self, entry: &MetadataEntry, value: &str) -> Commands {
        let verb = match entry.kind {
            MetadataKind::Label => "label",
            MetadataKind::Annotation => "annotate",
        };
        let start = (self.with_backup(None).set_list("object", arguments(&entry.object)))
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

    pub(super) fn copy_config_map(&self, copy: &ConfigMapCopy) -> Commands {
        let old = self.texts.config_maps.get(&copy.from).map(ExposeSecret::expose_secret);
        let texts = old.and_then(|old| Some((old, copy.edited(old).ok()?)));
        let exact = texts.as_ref().and_then(|(old, new)| {
            let (guard, printer) = (file::expect_text(old), rewrite::of_whole(old, new)?);
            Some(format!("{guard}\n{printer} >\"$work/new\"\nmv \"$work/new\" \"$file\""))
        });
        let start = self.with_backup(None).set_list("to", arguments(&copy.to));
        let run = (start.clone().set_list("from", arguments(&copy.from)))
            .set("namespace", copy.to.namespace.as_deref().unwrap_or_default())
            .set("name", &copy.to.name)
            .set("edited", &copy.key)
            .then(EXTRACT)
            .then(exact.as_deref().unwrap_or(r#"${EDITOR:-vi} "$file" </dev/tty"#))
            .then(CREATE);
        let check = start.then(IS_AS_CREATED);
        Commands {
            diff: texts.map(|(old, new)| Diff::between(old, &new, |index| index + 1).to_string()),
            note: exact.is_none().then(|| {
                let edits = json!(copy.edits);
                format!("The ConfigMap's text is not at hand, so the command opens an editor. Make these changes: {edits}")
            }),
            run: run.on(&Shell::Bastion),
            check: Some(check.on(&Shell::Bastion)),
            way_back: Some(check.then(r#"oc delete "${to[@]}""#).on(&Shell::Bastion)),
        }
    }
}

/// As `kind/name`, which no name can turn into an option.
pub fn arguments(object: &ObjectRef) -> Vec<String> {
    let namespace = object.namespace.iter().map(|it| format!("--namespace={it}"));
    std::iter::once(format!("{}/{}", object.kind, object.name)).chain(namespace).collect()
}

/// Prints `=value` for a label or annotation, so that an empty one differs from none.
pub fn entry_template(kind: MetadataKind, key: &str) -> String {
    "{{range $key, $value := .metadata.KINDs}}{{if eq $key KEY}}={{$value}}{{end}}{{end}}"
        .replace("KIND", kind.name())
        .replace("KEY", &json!(key).to_string())
}

pub fn data_template(key: &str) -> String {
    format!("{{{{index .data {}}}}}", json!(key))
}
