//! Installs a certificate that the user has brought.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Deletion, Reverse, StepKind, Target};
use crate::{
    formats::pki::KeyId,
    plan::{
        FileRef, Holder, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            common::{BOTH, RESTORE},
        },
        holder::PEM_ACCESS,
    },
};

/// The journal holds the paths of the user's files, and never their content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Installation {
    pub certificate: FileRef,
    pub key: FileRef,
    /// With `ends`, identifies the certificate that was checked. No other is installed.
    pub key_id: KeyId,
    pub ends: Timestamp,
    pub to: Destination,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    Files {
        certificate: FileRef,
        key: FileRef,
    },
    /// Two entries of a Secret. `old` says where a copy of it is kept.
    Secret {
        old: Box<Deletion>,
        certificate: String,
        key: String,
    },
}

impl Destination {
    fn holders(&self) -> [Holder; 2] {
        match self {
            Self::Files { certificate, key } => {
                [certificate, key].map(|file| Holder::File { file: file.clone(), embedded: false })
            }
            Self::Secret { old, certificate, key } => {
                [certificate, key].map(|name| Holder::entry(&old.object, name))
            }
        }
    }
}

impl fmt::Display for Installation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [certificate, _] = self.to.holders();
        write!(f, "install {} and its key as {certificate}", self.certificate)
    }
}

impl StepKind for Installation {
    fn risk(&self) -> Risk {
        Risk::Disruptive
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![match &self.to {
            Destination::Files { certificate, .. } => Target::machine_of(certificate),
            Destination::Secret { .. } => Target::Api,
        }]
    }

    fn reverse(&self) -> Reverse {
        let [certificate, _] = self.to.holders();
        Reverse::Restore(format!("restore {certificate} and its key"))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let sources = [&self.certificate, &self.key].into_iter().zip(["crt", "key"]);
        let (mut run, mut way_back) = (Vec::new(), Vec::new());
        for ((source, ending), holder) in sources.zip(self.to.holders()) {
            let words = holder.words("", writer);
            let install = [ending.to_owned(), source.path.clone()].into_iter().chain(words.clone());
            run.push(writer.call(None, &INSTALL, install));
            way_back.push(writer.call(
                None,
                &UNINSTALL,
                [ending.to_owned()].into_iter().chain(words),
            ));
        }
        writer.define(&BOTH);
        let both = |commands: Vec<String>| format!("both {}", commands.join(" --and "));
        Commands::new(both(run), Some(both(way_back)))
    }
}

/// `install_pem ENDING FILE HOLDER...`. The ending keeps apart the two backups of one step.
const INSTALL: Function = Function::new(
    r#"
install_pem() { number+=.$1 backup+=.$1; new=$(base64 -w 0 <"$2"); put_pem "$new" "${@:3}"; }
"#,
)
.using(&[&PEM_ACCESS]);

/// `uninstall_pem ENDING HOLDER...`. The first backup of a Secret has both of its old entries.
const UNINSTALL: Function = Function::new(r#"
uninstall_pem() {
  number+=.$1
  if [[ $2 == file ]]; then on "$3" restore "$4"; else sed '/"resourceVersion":/d' "$backup.crt" | oc replace -f -; fi
}
"#).using(&[&RESTORE]);
