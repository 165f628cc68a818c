//! Issuing a client certificate. Each key stays on its host: only the request and the result travel.

use super::{Author, Commands, Script, Shell};
use crate::{
    model::{CA_CERTIFICATE, CA_KEY, CA_SERIAL},
    plan::ClientCertificate,
};

/// X.509's bound, which OpenSSL enforces and OpenShift does not.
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

impl Author<'_> {
    pub(super) fn issue(&self, certificate: &ClientCertificate) -> Commands {
        let ClientCertificate { user, group, model, .. } = certificate;
        let host = model.host.as_deref();
        let (node, master) = (self.shell(host), self.shell(Some(&certificate.signer)));
        let files = self.with_backup(host).set("stem", &model.sibling(user).path);

        let request = (self.with_backup(host).set("model", &model.path))
            .set("subject", &format!("/O={}/CN={}", escape(group), escape(user)))
            .then(REQUEST);
        let sign = Script::new()
            .set("ca", CA_CERTIFICATE)
            .set("ca_key", CA_KEY)
            .set("serial_file", CA_SERIAL)
            .set("days", &certificate.days.to_string())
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

/// For one value of `-subj`.
fn escape(value: &str) -> String {
    value.replace('\\', r"\\").replace('/', r"\/").replace('+', r"\+")
}
