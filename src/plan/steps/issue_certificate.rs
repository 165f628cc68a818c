//! Issues a client certificate. The CA's key never leaves its master.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{CA_CERTIFICATE, CA_KEY, CA_SERIAL},
    plan::{
        FileRef, Risk,
        by_hand::{Commands, RunbookWriter, Script, Shell},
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
        let Self { user, group, model, .. } = self;
        let host = model.host.as_deref();
        let (node, master) = (writer.shell(host), writer.shell(Some(&self.signer)));
        let files = writer.with_backup(host).set("stem", &model.sibling(user).path);

        let request = (writer.with_backup(host).set("model", &model.path))
            .set("subject", &format!("/O={}/CN={}", escape(group), escape(user)))
            .then(REQUEST);
        let sign = Script::new()
            .set("ca", CA_CERTIFICATE)
            .set("ca_key", CA_KEY)
            .set("serial_file", CA_SERIAL)
            .set("days", &self.days.to_string())
            .then(SIGN);
        let install = files.clone().set("model", &model.path).then(INSTALL);
        let given = |shell: &Shell, file| {
            format!(r#"{} -s "$(base64 -w 0 "$work/{file}")""#, shell.command())
        };
        let run = Script::new()
            .then(WORK_FOLDER)
            .then(&request.nested_in(&format!(r#"{} >"$work/request""#, node.command())))
            .then(&sign.nested_in(&format!(r#"{} >"$work/signed""#, given(&master, "request"))))
            .then(&install.nested_in(&given(&node, "signed")));

        let as_left = files.then(IS_AS_LEFT);
        Commands {
            note: (user.len() > LONGEST_COMMON_NAME).then(|| {
                format!(
                    "OpenSSL refuses a name of over {LONGEST_COMMON_NAME} characters, as this one is. \
                     Make the three files with `oc adm create-api-client-config` on the master instead."
                )
            }),
            run: run.on(&Shell::Bastion),
            check: Some(as_left.clone().then(CHECK).on(&node)),
            way_back: Some(as_left.then(REMOVE).on(&node)),
            ..Commands::default()
        }
    }
}

/// X.509's limit, which OpenSSL enforces and OpenShift does not.
const LONGEST_COMMON_NAME: usize = 64;

const WORK_FOLDER: &str = r#"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"#;

const REQUEST: &str = r#"
[[ ! -e $backup/after ]] || stop "this step has been done already"
[[ $(grep -cE '^[ -]*(server|certificate-authority(-data)?): ' "$model") == 2 ]] ||
  stop "$model does not have just one server and CA"
umask 077
mkdir -p "$backup"
openssl genrsa -out "$backup/new.key" 2048 2>/dev/null
openssl req -new -sha256 -key "$backup/new.key" -subj "$subject"
"#;

// The serial file holds the last number used: upper-case hex of even length, with no newline.
const SIGN: &str = r#"
exec 9<"$serial_file"
flock 9
last=$(tr -d '[:space:]' <"$serial_file")
[[ $last =~ ^[0-9A-Fa-f]{1,15}$ ]] || stop "$serial_file does not hold a serial number"
printf -v serial %X $((16#$last < 1 ? 2 : 16#$last + 1))
((${#serial} % 2 == 0)) || serial=0$serial
printf %s "$serial" >"$serial_file"
base64 -d <<<"$1" | openssl x509 -req -sha256 -days "$days" -set_serial "0x$serial" \
  -CA "$ca" -CAkey "$ca_key" -extfile <(printf '%s\n' basicConstraints=critical,CA:FALSE \
  keyUsage=critical,digitalSignature,keyEncipherment extendedKeyUsage=clientAuth)
"#;

const INSTALL: &str = r#"
umask 077
cd "$backup"
base64 -d <<<"$1" >new.crt
cat >new.kubeconfig <<KUBECONFIG
apiVersion: v1
kind: Config
clusters:
- name: cluster
  cluster:
$(sed -nr 's/^[ -]*((server|certificate-authority(-data)?): )/    \1/p' "$model")
users:
- name: node
  user:
    client-certificate-data: $(base64 -w 0 new.crt)
    client-key-data: $(base64 -w 0 new.key)
contexts:
- name: default
  context: {cluster: cluster, user: node, namespace: default}
current-context: default
KUBECONFIG
for kind in crt key kubeconfig; do
  [[ ! -e $stem.$kind ]] || cp -a "$stem.$kind" "old.$kind"
  install -m 600 "new.$kind" "$stem.$kind"
  rm "new.$kind"
done
chmod 644 "$stem.crt"
sha256sum "$stem".{crt,key,kubeconfig} >after
"#;

const IS_AS_LEFT: &str = r#"
sha256sum --quiet -c "$backup/after" || stop "the files are not as this step leaves them"
"#;

const CHECK: &str = r#"
[[ $(openssl x509 -noout -pubkey -in "$stem.crt") == "$(openssl pkey -pubout -in "$stem.key")" ]] ||
  stop "the certificate is not for this key"
openssl x509 -noout -subject -issuer -enddate -in "$stem.crt"
"#;

const REMOVE: &str = r#"
for kind in crt key kubeconfig; do
  rm "$stem.$kind"
  [[ ! -e $backup/old.$kind ]] || mv "$backup/old.$kind" "$stem.$kind"
done
rm "$backup/after"
"#;

/// For one value of `-subj`.
fn escape(value: &str) -> String {
    value.replace('\\', r"\\").replace('/', r"\/").replace('+', r"\+")
}
