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
        by_hand::{
            Commands, RunbookWriter, Script, Shell,
            credentials::{INSTALL, OPEN_DRAFT, captured},
        },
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
        let (host, master) =
            (writer.shell(file.host.as_deref()), writer.shell(issuer.host.as_deref()));
        let (read, write) =
            if *embedded { (READ_KUBECONFIG, INTO_KUBECONFIG) } else { (READ_FILE, INTO_FILE) };
        let read = Script::new().set("file", &file.path).then(read);
        let sign = (Script::new().set("ca", &issuer.path))
            .set("ca_key", &key_beside(&issuer.path))
            .set("days", &days.to_string())
            .then(SIGN);
        let install = writer.with_file(file).then(OPEN_DRAFT).then(write).then(INSTALL);
        let run = Script::new()
            .then(&captured("old", &read.clone().then("certificate"), &host.command()))
            .then(&captured("new", &sign, &format!(r#"{} -s "$old""#, master.command())))
            .then(&install.nested_in(&format!(r#"{} -s "$new""#, host.command())));
        Commands {
            note: Some(
                "It needs OpenSSL 1.0.2 on the master, as in RHEL 7.4 and later.".to_owned(),
            ),
            run: run.on(&Shell::Bastion),
            check: Some(read.then(IS_VALID).on(&host)),
            ..Commands::default()
        }
    }
}

const READ_FILE: &str = r#"
certificate() { openssl x509 -in "$file"; }
"#;

const READ_KUBECONFIG: &str = r#"
data=$(sed -n 's/^ *client-certificate-data: //p' "$file" | sort -u)
[[ $data =~ ^[A-Za-z0-9+/=]+$ ]] || stop "$file does not embed just one client certificate"
certificate() { base64 -d <<<"$data" | openssl x509; }
"#;

// A throwaway key carries the subject into a request, and -force_pubkey restores the real one.
const SIGN: &str = r#"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
base64 -d <<<"$1" >old.crt
[[ $(openssl x509 -noout -issuer_hash -in old.crt) == "$(openssl x509 -noout -hash -in "$ca")" ]] ||
  stop "$ca did not issue it"
extension() { openssl x509 -noout -text -in old.crt | sed -n "/X509v3 $1:/{n;s/^ *//p}"; }
names=$(extension 'Subject Alternative Name' | sed -r 's/IP Address/IP/g; s/DNS:(, |$)//g; s/, $//')
usages=$(extension 'Extended Key Usage')
printf '%s\n' basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature,keyEncipherment \
  "${usages:+extendedKeyUsage=$usages}" "${names:+subjectAltName=$names}" >extensions
ca_ends=$(date +%s -d "$(openssl x509 -noout -enddate -in "$ca" | cut -d = -f 2)")
left=$(((ca_ends - $(date +%s)) / 86400))
((left > 0)) || stop "$ca has expired, or does so today"
openssl x509 -noout -pubkey -in old.crt >old.pub
openssl genrsa -out throwaway.key 2048 2>/dev/null
openssl x509 -in old.crt -signkey throwaway.key | openssl x509 -x509toreq -signkey throwaway.key |
  openssl x509 -req -sha256 -days $((days < left ? days : left)) -set_serial "0x$(openssl rand -hex 16)" \
    -force_pubkey old.pub -CA "$ca" -CAkey "$ca_key" -extfile extensions
"#;

const INTO_FILE: &str = r#"
awk -v new="$1" '/-BEGIN CERTIFICATE-/ && !seen++ { fflush(); system("echo " new " | base64 -d"); old = 1 }
  !old; /-END CERTIFICATE-/ { old = 0 }' "$file" >"$draft"
"#;

const INTO_KUBECONFIG: &str = r#"
sed "s|^\( *client-certificate-data: \).*|\1$1|" "$file" >"$draft"
"#;

const IS_VALID: &str = r#"
certificate | openssl x509 -noout -subject -issuer -enddate -checkend 0 || stop "it has still expired"
"#;
