//! One field of an API object.

use serde_json::{Value, json};

use super::{
    Author, Commands, Script, Shell,
    object::{CURRENT, arguments},
};
use crate::plan::{ObjectField, Segment};

// A JSON patch addresses an item by its position, and tests that this is still the named one.
const FIND_ITEM: &str = r#"pointer=$(oc get "${object[@]}" -o "go-template=$pointer_template")"#;
const WRITE_ITEM: &str = r#"
write() {
  local change="{\"op\": \"add\", \"path\": \"$pointer$rest\", \"value\": $1}"
  [[ $1 != null ]] || change="{\"op\": \"remove\", \"path\": \"$pointer$rest\"}"
  oc patch "${object[@]}" --type=json -p "[{\"op\": \"test\", \"path\": \"$pointer/name\", \"value\": $item}, $change]"
}
"#;
const WRITE_KEY: &str =
    r#"write() { oc patch "${object[@]}" --type=merge -p "$opening$1$closing"; }"#;
const SET: &str = r#"
[[ ! -e $backup ]] || stop "this step has been done already"
umask 077
mkdir -p "${backup%/*}"
write "$value"
printf %s "${current:-null}" >"$backup"
"#;
const IS_SET: &str =
    r#"[[ ${current:-null} == "$value" ]] || stop "the field is not as this step leaves it""#;
const RESET: &str = r#"
write "$(<"$backup")"
rm "$backup"
"#;

impl Author<'_> {
    pub(super) fn set_field(&self, field: &ObjectField, value: &Value) -> Commands {
        let start = (self.with_backup(None).set_list("object", arguments(&field.object)))
            .set("value", &value.to_string())
            .set("template", &template(field))
            .then(CURRENT);
        let check = start.clone().then(IS_SET);
        Commands {
            run: writer(start, field).then(SET).on(&Shell::Bastion),
            check: Some(check.on(&Shell::Bastion)),
            way_back: Some(writer(check, field).then(RESET).on(&Shell::Bastion)),
            ..Commands::default()
        }
    }
}

/// Defines `write JSON`.
fn writer(script: Script, field: &ObjectField) -> Script {
    if let Some((list, name, rest)) = split_at_item(&field.path) {
        let position = pointer(list) + "/{{$position}}";
        return (script.set("item", &json!(name).to_string()))
            .set("pointer_template", &walk(&field.path[..=list.len()], &position))
            .set("rest", &pointer(rest))
            .then(FIND_ITEM)
            .then(WRITE_ITEM);
    }
    let opening: String = keys(&field.path).map(|key| format!("{{{}: ", json!(key))).collect();
    script.set("opening", &opening).set("closing", &"}".repeat(field.path.len())).then(WRITE_KEY)
}

/// Prints the field as JSON, or nothing if there is none.
pub fn template(field: &ObjectField) -> String {
    walk(&field.path, r#"{{printf "%#v" $value}}"#)
}

/// `index` would fail on a missing key, and `with` would pass over a zero.
fn walk(path: &[Segment], innermost: &str) -> String {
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
