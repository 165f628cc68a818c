//! Where a certificate or a key is kept.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    FileRef, ObjectField,
    by_hand::{Function, RunbookWriter, common::DRAFT, object},
    steps::Target,
};
use crate::model::{Held, Host, ObjectRef};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Holder {
    File {
        file: FileRef,
        /// The file is a kubeconfig.
        embedded: bool,
    },
    /// Its value is PEM in base64.
    Field { field: ObjectField },
}

impl Holder {
    pub fn of(host: &Host, held: &Held) -> Self {
        Self::File { file: FileRef::on(host, &held.path), embedded: held.embedded }
    }

    pub fn pem_file(host: &Host, path: &str) -> Self {
        Self::File { file: FileRef::on(host, path), embedded: false }
    }

    pub fn entry(secret: &ObjectRef, name: &str) -> Self {
        Self::Field { field: ObjectField::new(secret.clone(), ["data", name]) }
    }

    pub fn file(&self) -> Option<&FileRef> {
        match self {
            Self::File { file, .. } => Some(file),
            Self::Field { .. } => None,
        }
    }

    pub fn is_kubeconfig(&self) -> bool {
        matches!(self, Self::File { embedded: true, .. })
    }

    pub(super) fn target(&self) -> Target<'_> {
        self.file().map_or(Target::Api, Target::machine_of)
    }

    /// The last arguments of a function that uses [`PEM_ACCESS`]. In a kubeconfig, `data` names the PEM.
    pub(super) fn words(&self, data: &str, writer: &mut RunbookWriter) -> Vec<String> {
        match self {
            Self::File { file, embedded } => {
                let host = writer.host(file.host.as_deref().unwrap_or_default());
                let words = [if *embedded { "kubeconfig" } else { "file" }, host, &file.path, data];
                words.into_iter().take(3 + usize::from(*embedded)).map(str::to_owned).collect()
            }
            Self::Field { field } => {
                writer.define(&FIELD_ACCESS);
                let start = ["field".to_owned(), object::field_template(field)];
                start.into_iter().chain(object::arguments(&field.object)).collect()
            }
        }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { file, .. } => f.write_str(&file.path),
            Self::Field { field } => field.fmt(f),
        }
    }
}

/// `get_pem HOLDER...` prints the PEM text. `put_pem BASE64 HOLDER...` replaces it, and keeps a backup.
pub(super) const PEM_ACCESS: Function = Function::new(
    r#"
get_file() { on "$1" cat -- "$2"; }
store_file() { open_draft "$1"; base64 -d <<<"$2" >"$draft"; install_draft; }
put_file() { on "$2" store_file "$3" "$1"; }
embedded_data() {
  data=$(sed -n "s/^ *$2-data: //p" "$1" | sort -u)
  [[ $data =~ ^[A-Za-z0-9+/=]+$ ]] || stop "$1 does not embed just one $2"
  base64 -d <<<"$data"
}
get_kubeconfig() { on "$1" embedded_data "$2" "$3"; }
store_data() { open_draft "$1"; sed "s|^\( *$2-data: \).*|\1$3|" "$file" >"$draft"; install_draft; }
put_kubeconfig() { on "$2" store_data "$3" "$4" "$1"; }
get_pem() { "get_$1" "${@:2}"; }
put_pem() { "put_$2" "$1" "${@:3}"; }
"#,
)
.using(&[&DRAFT]);

/// The data may hold a key, so it travels on standard input.
const FIELD_ACCESS: Function = Function::new(
    r#"
field_data() { oc get "${@:2}" -o "go-template=$1" | tr -d '"'; }
get_field() { field_data "$@" | base64 -d; }
put_field() {
  old=$(field_data "${@:2}"); manifest=$(oc get "${@:3}" -o json)
  [[ -e $backup ]] || (umask 077; echo "$manifest" >"$backup")
  oc replace -f - <<<"${manifest//\"$old\"/\"$1\"}"
}
"#,
);
