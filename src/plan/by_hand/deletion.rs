//! Deleting an API object, with a copy in the cluster.

use super::{Author, Commands, Script, Shell, object::arguments};
use crate::{
    model::{COPY_KEY, ORIGINAL_ANNOTATION, REMINDER},
    plan::Deletion,
};

// The server refuses to create an object that has a version, and `oc` one with a budget's status.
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

impl Author<'_> {
    pub(super) fn delete(&self, deletion: &Deletion) -> Commands {
        let Deletion { object, copy, comes_back, reminder } = deletion;
        let (kind, decode): (&[_], &[_]) = match deletion.is_secret() {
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
