//! Renews a certificate. The CA's key never leaves its host.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::pki::{KeyId, Profile},
    model::key_beside,
    plan::{
        FileRef, Holder, Risk,
        by_hand::{Commands, Function, RunbookWriter},
        holder::PEM_ACCESS,
    },
};

pub(super) const STAYS: &str = "Renewed certificates stay: an expired one is never put back. The old files \
    are kept under /var/lib/ocp-fix, and an old Secret in a copy beside it.";

/// Gives the first certificate of a holder new dates, permanently.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renewal {
    #[serde(flatten)]
    pub holder: Holder,
    /// With `ends`, identifies the certificate in the preview. No other certificate is signed.
    pub key_id: KeyId,
    pub ends: Timestamp,
    /// A maximum: the certificate never expires later than its issuer.
    pub days: u32,
    /// The CA's certificate, beside its key.
    pub issuer: FileRef,
    /// `None` keeps the key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_key: Option<NewKey>,
}

/// It is made on the host of the certificate or, for a Secret, on that of the issuer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewKey {
    /// Where the old key may be, besides with the certificate.
    pub holder: Option<Holder>,
}

impl Renewal {
    pub fn is_done_by(&self, found: &Profile) -> bool {
        match self.new_key {
            Some(_) => found.key_id != self.key_id,
            None => found.not_after > self.ends,
        }
    }

    pub fn means(&self, found: &Profile) -> bool {
        (&found.key_id, found.not_after) == (&self.key_id, self.ends)
    }
}

impl fmt::Display for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { holder, days, issuer, new_key, .. } = self;
        let key = if new_key.is_some() { " with a new key" } else { "" };
        write!(f, "renew {holder}{key} for up to {days} days, signed with {issuer}")
    }
}

impl StepKind for Renewal {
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
        let Self { holder, days, issuer, new_key, .. } = self;
        let master = writer.host(issuer.host.as_deref().unwrap_or_default()).to_owned();
        let signing = [master, issuer.path.clone(), key_beside(&issuer.path), days.to_string()];
        let arguments = signing.into_iter().chain(holder.words("client-certificate", writer));
        let note = match new_key {
            Some(_) => "The commands keep the old key. Only ocp-fix itself makes a new one.",
            None => "It needs OpenSSL 1.0.2 on the master, as in RHEL 7.4 and later.",
        };
        Commands {
            note: Some(note.to_owned()),
            ..Commands::new(writer.call(None, &RENEW, arguments), None)
        }
    }
}

/// `renew MASTER CA CA_KEY DAYS HOLDER...`
///
/// A throwaway key carries the subject into a request, and `-force_pubkey` restores the real one.
const RENEW: Function = Function::new(r#"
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
  text=$(get_pem "${@:5}")
  new=$(on "$1" sign_again "${@:2:3}" "$(openssl x509 <<<"$text" | base64 -w 0)")
  put_pem "$(base64 -w 0 <<<"${text%%-----BEGIN CERTIFICATE-----*}$new${text#*-----END CERTIFICATE-----}")" "${@:5}"
  openssl x509 -noout -subject -enddate -checkend 0 <<<"$(get_pem "${@:5}")" || stop "it has still expired"
}
"#).using(&[&PEM_ACCESS]);
