//! Brings an extended CA to a place that has an older copy of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target, extend_ca::STAYS};
use crate::{
    formats::pki::KeyId,
    model::TRUST_ANCHORS,
    plan::{
        FileRef, Holder, Risk,
        by_hand::{Commands, Function, RunbookWriter},
        holder::PEM_ACCESS,
    },
};

/// Replaces each copy that ends earlier, permanently. It adds no CA that the holder lacks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaUpdate {
    #[serde(flatten)]
    pub holder: Holder,
    /// The CA is the first certificate of this file, and has this key.
    pub source: FileRef,
    pub key_id: KeyId,
}

impl CaUpdate {
    /// The file, if the system's trust store has to be built again after it.
    pub fn trust_anchor(&self) -> Option<&FileRef> {
        self.holder.file().filter(|file| file.path.starts_with(TRUST_ANCHORS))
    }
}

impl fmt::Display for CaUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "update the CA in {} from {}", self.holder, self.source)
    }
}

impl StepKind for CaUpdate {
    fn risk(&self) -> Risk {
        Risk::Irreversible
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![self.holder.target()]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Impossible(STAYS)
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let host = writer.host(self.source.host.as_deref().unwrap_or_default());
        let source = [host.to_owned(), self.source.path.clone()];
        let arguments =
            source.into_iter().chain(self.holder.words("certificate-authority", writer));
        let function = if self.trust_anchor().is_some() { &UPDATE_ANCHOR } else { &UPDATE };
        Commands::new(writer.call(None, function, arguments), None)
    }
}

/// `update_ca HOST CA HOLDER...`
const UPDATE: Function = Function::new(r#"
identity() { openssl x509 -noout -subject -pubkey <<<"$1"; }
with_ca() {
  local line block=''
  while IFS= read -r line; do
    if [[ $block || $line == *'BEGIN CERTIFICATE'* ]]; then block+=$line$'\n'; else printf '%s\n' "$line"; fi
    [[ $block == *'END CERTIFICATE'* ]] || continue
    if [[ $(identity "$block") == "$(identity "$1")" ]]; then echo "$1"; else printf %s "$block"; fi; block=''
  done
}
update_ca() {
  ca=$(on "$1" openssl x509 -in "$2"); text=$(get_pem "${@:3}"); new=$(with_ca "$ca" <<<"$text" | base64 -w 0)
  put_pem "$new" "${@:3}"
}
"#).using(&[&PEM_ACCESS]);

/// `update_anchor HOST CA file HOST FILE`
const UPDATE_ANCHOR: Function =
    Function::new(r#"update_anchor() { update_ca "$@"; on "$4" update-ca-trust extract; }"#)
        .using(&[&UPDATE]);
