//! API objects, through the subcommands that `oc` shares with `kubectl`.

use serde_json::json;

use crate::{
    model::ObjectRef,
    plan::{ObjectField, Segment, steps::MetadataKind},
};

/// Uses the form `kind/name`, so that `oc` never reads a name as an option.
pub fn arguments(object: &ObjectRef) -> Vec<String> {
    let namespace = object.namespace.iter().map(|it| format!("--namespace={it}"));
    // Several groups of OpenShift have a kind such as `Network`.
    let group = object.api_version.split_once('/').map(|(group, _)| group);
    let group = group.filter(|it| it.ends_with(".openshift.io") || it.ends_with(".coreos.com"));
    let group = group.map(|it| format!(".{it}")).unwrap_or_default();
    let resource = object.custom_resource().unwrap_or_else(|| format!("{}{group}", object.kind));
    std::iter::once(format!("{resource}/{}", object.name)).chain(namespace).collect()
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

/// Prints the field as JSON, or nothing if there is none.
pub fn field_template(field: &ObjectField) -> String {
    walk(&field.path, r#"{{printf "%#v" $value}}"#)
}

/// `index` would fail on a missing key, and `with` would skip a zero.
pub fn walk(path: &[Segment], innermost: &str) -> String {
    let opening = path.iter().map(|segment| match segment {
        Segment::Key(key) => {
            format!("{{{{range $key, $value := .}}}}{{{{if eq $key {}}}}}", json!(key))
        }
        Segment::Item { name } => {
            format!("{{{{range $position, $value := .}}}}{{{{if eq .name {}}}}}", json!(name))
        }
    });
    opening.collect::<String>() + innermost + &"{{end}}{{end}}".repeat(path.len())
}
