//! Extends a CA, on the host that has its key.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::pki::KeyId,
    model::key_beside,
    plan::{
        FileRef, Risk,
        by_hand::{Commands, Function, RunbookWriter, common::DRAFT},
    },
};

pub(super) const STAYS: &str = "An extended CA stays. It keeps its key and subject, so all that it signed \
    is still valid. Docker, CRI-O and running pods keep the old one until they are restarted.";

/// Gives the first certificate of the file a later end, permanently.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaExtension {
    /// Its key is beside it.
    pub file: FileRef,
    /// With `ends`, identifies the CA in the preview.
    pub key_id: KeyId,
    pub ends: Timestamp,
    pub days: u32,
    /// A certificate that it has signed names its serial number.
    pub keeps_serial: bool,
}

impl fmt::Display for CaExtension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "extend the CA in {} for {} days, with the same key", self.file.path, self.days)
    }
}

impl StepKind for CaExtension {
    fn risk(&self) -> Risk {
        Risk::Irreversible
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.file)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Impossible(STAYS)
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { file, days, keeps_serial, .. } = self;
        let serial = if *keeps_serial { "same-serial" } else { "new-serial" };
        let arguments = [&file.path, &key_beside(&file.path), &days.to_string(), serial];
        let note = "OpenSSL makes the CA valid from now, so a host whose clock is behind refuses it for a while.";
        let run = writer.call(file.host.as_deref(), &EXTEND, arguments);
        Commands { note: Some(note.to_owned()), ..Commands::new(run, None) }
    }
}

/// `extend_ca CA CA_KEY DAYS same-serial|new-serial`. The comment is the one that ocp-fix writes.
/// It signs twice: `-CA` refuses an expired input, and RHEL 7's `-signkey` sets no serial number.
const EXTEND: Function = Function::new(r#"
extend_ca() {
  text=$(<"$1"); serial=$(openssl x509 -noout -serial -in "$1" | cut -d = -f 2)
  [[ $4 == same-serial ]] || serial=$(openssl rand -hex 16)
  comment="nsComment=Extends SHA-256 $(openssl x509 -outform der -in "$1" | sha256sum | cut -c 1-64)"
  [[ $(openssl x509 -noout -text -in "$1") != *'Netscape Comment'* ]] || comment=''
  valid=$(openssl x509 -in "$1" -signkey "$2")
  new=$(openssl x509 -sha256 -in <(echo "$valid") -CA "$1" -CAkey "$2" -days "$3" -set_serial "0x$serial" -extfile <(echo "$comment"))
  open_draft "$1"; echo "$new${text#*-----END CERTIFICATE-----}" >"$draft"; install_draft
}
"#).using(&[&DRAFT]);
