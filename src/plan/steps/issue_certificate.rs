//! Issues a client certificate. The CA's key never leaves its master.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{CA_CERTIFICATE, CA_KEY, CA_SERIAL},
    plan::{
        FileRef, Risk,
        by_hand::{Commands, Function, RunbookWriter},
    },
};

/// A client certificate, its key and a kubeconfig that embeds both, named after the user.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientCertificate {
    pub user: String,
    pub group: String,
    pub days: u32,
    /// The master whose CA key signs, and whose serial file is used.
    pub signer: String,
    /// The kubeconfig that gives the server, its CAs and the folder.
    pub model: FileRef,
}

impl ClientCertificate {
    pub fn file(&self, extension: &str) -> FileRef {
        self.model.sibling(&format!("{}.{extension}", self.user))
    }

    /// The certificate, the key and the kubeconfig, with their modes.
    pub fn files(&self) -> [(FileRef, u32); 3] {
        [("crt", 0o644), ("key", 0o600), ("kubeconfig", 0o600)]
            .map(|(extension, mode)| (self.file(extension), mode))
    }
}

impl fmt::Display for ClientCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "issue {}.{{crt,key,kubeconfig}} for {} days, signed on {}",
            self.user, self.days, self.signer
        )
    }
}

impl StepKind for ClientCertificate {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.model), Target::Host(&self.signer)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::RestorePartly {
            how: format!("remove {}.{{crt,key,kubeconfig}}", self.user),
            remains: "The CA's serial number does not go back, and OpenShift cannot revoke a certificate.",
        }
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { user, group, model, days, signer } = self;
        let (node, master) =
            (writer.host(model.host.as_deref().unwrap_or_default()), writer.host(signer));
        let (stem, subject) =
            (model.sibling(user).path, format!("/O={}/CN={}", escape(group), escape(user)));
        let arguments = [
            node,
            &stem,
            &model.path,
            &subject,
            master,
            &days.to_string(),
            CA_CERTIFICATE,
            CA_KEY,
            CA_SERIAL,
        ];
        Commands {
            note: (user.len() > LONGEST_COMMON_NAME).then(|| {
                format!(
                    "OpenSSL refuses a name of over {LONGEST_COMMON_NAME} characters, as this one is. \
                     Make the three files with `oc adm create-api-client-config` on the master instead."
                )
            }),
            ..Commands::new(writer.call(None, &ISSUE, arguments), Some(writer.call(Some(node), &REMOVE, [&stem])))
        }
    }
}

/// X.509's limit, which OpenSSL enforces and OpenShift does not.
const LONGEST_COMMON_NAME: usize = 64;

/// `issue_certificate NODE STEM MODEL SUBJECT MASTER DAYS CA CA_KEY SERIAL_FILE`
///
/// The serial file holds the last number used: upper-case hex of even length, with no newline.
const ISSUE: Function = Function::new(
    r#"
make_request() {
  [[ $(grep -cE '^[ -]*(server|certificate-authority(-data)?): ' "$1") == 2 ]] || stop "$1 does not have just one server and CA"
  umask 077; mkdir -p "$backup"; openssl genrsa -out "$backup/new.key" 2048 2>/dev/null
  openssl req -new -sha256 -key "$backup/new.key" -subj "$2"
}
sign_request() {
  exec 9<"$4"; flock 9; last=$(tr -d '[:space:]' <"$4")
  [[ $last =~ ^[0-9A-Fa-f]{1,15}$ ]] || stop "$4 does not hold a serial number"
  printf -v serial %X $((16#$last < 1 ? 2 : 16#$last + 1)); ((${#serial} % 2 == 0)) || serial=0$serial
  printf %s "$serial" >"$4"
  openssl x509 -req -sha256 -days "$1" -set_serial "0x$serial" -CA "$2" -CAkey "$3" -extfile <(printf '%s\n' \
    basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature,keyEncipherment extendedKeyUsage=clientAuth) <<<"$5"
}
install_certificate() {
  umask 077; cd "$backup"; echo "$3" >new.crt
  printf '%s\n' 'apiVersion: v1' 'kind: Config' 'current-context: default' \
    'contexts:' '- name: default' '  context: {cluster: cluster, user: node, namespace: default}' \
    'clusters:' '- name: cluster' '  cluster:' "$(sed -nr 's/^[ -]*((server|certificate-authority(-data)?): )/    \1/p' "$2")" \
    'users:' '- name: node' '  user:' "    client-certificate-data: $(base64 -w 0 new.crt)" \
    "    client-key-data: $(base64 -w 0 new.key)" >new.kubeconfig
  for kind in crt key kubeconfig; do
    [[ ! -e $1.$kind ]] || cp -a "$1.$kind" "old.$kind"; install -m 600 "new.$kind" "$1.$kind"; rm "new.$kind"
  done
  chmod 644 "$1.crt"; sha256sum "$1".{crt,key,kubeconfig} >after
}
issue_certificate() {
  request=$(on "$1" make_request "$3" "$4")
  signed=$(on "$5" sign_request "${@:6}" "$request")
  on "$1" install_certificate "$2" "$3" "$signed"
}
"#,
);

/// `remove_certificate STEM`
const REMOVE: Function = Function::new(
    r#"
remove_certificate() {
  sha256sum --quiet -c "$backup/after" || stop "the files have changed since this step"
  for kind in crt key kubeconfig; do rm "$1.$kind"; [[ ! -e $backup/old.$kind ]] || mv "$backup/old.$kind" "$1.$kind"; done
}
"#,
);

/// For one value of `-subj`.
fn escape(value: &str) -> String {
    value.replace('\\', r"\\").replace('/', r"\/").replace('+', r"\+")
}
