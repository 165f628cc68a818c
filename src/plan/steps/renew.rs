//! Renews a certificate. The CA's key never leaves its master.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::pki::{KeyId, Profile},
    model::key_beside,
    plan::{
        FileRef, Risk,
        by_hand::{Commands, Function, RunbookWriter, common::DRAFT},
    },
};

/// Gives the first certificate in a file new dates, permanently. Its key does not change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renewal {
    pub file: FileRef,
    /// The file is a kubeconfig.
    pub embedded: bool,
    /// With `ends`, identifies the certificate in the preview. No other certificate is signed.
    pub key_id: KeyId,
    pub ends: Timestamp,
    /// A maximum: the certificate never expires later than its issuer.
    pub days: u32,
    /// The CA's certificate on a master, beside its key.
    pub issuer: FileRef,
}

impl Renewal {
    pub fn is_done_by(&self, found: &Profile) -> bool {
        found.not_after > self.ends
    }

    pub fn means(&self, found: &Profile) -> bool {
        (&found.key_id, found.not_after) == (&self.key_id, self.ends)
    }
}

impl fmt::Display for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, days, issuer, .. } = self;
        write!(f, "renew {} for up to {days} days, signed with {issuer}", file.path)
    }
}

impl StepKind for Renewal {
    fn risk(&self) -> Risk {
        Risk::Irreversible
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.file)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Impossible(
            "Renewed certificates stay: an expired one is never put back. The old files are kept \
             under /var/lib/ocp-fix.",
        )
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { file, embedded, days, issuer, .. } = self;
        let [host, master] =
            [file, issuer].map(|it| writer.host(it.host.as_deref().unwrap_or_default()));
        let kind = if *embedded { "kubeconfig" } else { "pem" };
        let arguments = [
            host,
            kind,
            &file.path,
            master,
            &issuer.path,
            &key_beside(&issuer.path),
            &days.to_string(),
        ];
        let note = "It needs OpenSSL 1.0.2 on the master, as in RHEL 7.4 and later.";
        Commands {
            note: Some(note.to_owned()),
            ..Commands::new(writer.call(None, &RENEW, arguments), None)
        }
    }
}

/// `renew HOST pem|kubeconfig FILE MASTER CA CA_KEY DAYS`
///
/// A throwaway key carries the subject into a request, and `-force_pubkey` restores the real one.
const RENEW: Function = Function::new(r#"
read_pem() { openssl x509 -in "$1"; }
read_kubeconfig() {
  data=$(sed -n 's/^ *client-certificate-data: //p' "$1" | sort -u)
  [[ $data =~ ^[A-Za-z0-9+/=]+$ ]] || stop "$1 does not embed just one client certificate"
  base64 -d <<<"$data" | openssl x509
}
write_pem() {
  open_draft "$1"
  awk -v new="$2" '/-BEGIN CERTIFICATE-/ && !seen++ { fflush(); system("echo " new " | base64 -d"); old = 1 }
    !old; /-END CERTIFICATE-/ { old = 0 }' "$file" >"$draft"
  install_draft
}
write_kubeconfig() { open_draft "$1"; sed "s|^\( *client-certificate-data: \).*|\1$2|" "$file" >"$draft"; install_draft; }
extension() { openssl x509 -noout -text -in old.crt | sed -n "/X509v3 $1:/{n;s/^ *//p}"; }
sign_again() {
  work=$(mktemp -d); trap 'rm -rf "$work"' EXIT; cd "$work"
  base64 -d <<<"$4" >old.crt
  [[ $(openssl x509 -noout -issuer_hash -in old.crt) == "$(openssl x509 -noout -hash -in "$1")" ]] || stop "$1 did not issue it"
  names=$(extension 'Subject Alternative Name' | sed -r 's/IP Address/IP/g; s/DNS:(, |$)//g; s/, $//')
  usages=$(extension 'Extended Key Usage')
  printf '%s\n' basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature,keyEncipherment \
    "${usages:+extendedKeyUsage=$usages}" "${names:+subjectAltName=$names}" >extensions
  left=$((($(date +%s -d "$(openssl x509 -noout -enddate -in "$1" | cut -d = -f 2)") - $(date +%s)) / 86400))
  ((left > 0)) || stop "$1 has expired, or does so today"
  openssl x509 -noout -pubkey -in old.crt >old.pub
  openssl genrsa -out throwaway.key 2048 2>/dev/null
  openssl x509 -in old.crt -signkey throwaway.key | openssl x509 -x509toreq -signkey throwaway.key |
    openssl x509 -req -sha256 -days $(($3 < left ? $3 : left)) -set_serial "0x$(openssl rand -hex 16)" \
      -force_pubkey old.pub -CA "$1" -CAkey "$2" -extfile extensions
}
renew() {
  old=$(on "$1" "read_$2" "$3" | base64 -w 0)
  new=$(on "$4" sign_again "${@:5}" "$old" | base64 -w 0)
  on "$1" "write_$2" "$3" "$new"
  on "$1" "read_$2" "$3" | openssl x509 -noout -subject -enddate -checkend 0 || stop "$3 has still expired"
}
"#).using(&[&DRAFT]);
