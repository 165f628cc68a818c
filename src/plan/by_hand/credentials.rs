//! Renewing a certificate and replacing a kubeconfig. No CA's key leaves its master.

use super::{Author, Commands, Script, Shell};
use crate::{
    model::{ADMIN_KUBECONFIG, key_beside},
    plan::{FileRef, KubeconfigCopy, Renewal},
};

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

// The kubelet passes over hidden files.
const OPEN_DRAFT: &str = r#"
umask 077
mkdir -p "${backup%/*}"
[[ -e $backup ]] || cat "$file" >"$backup"
draft=$(mktemp "${file%/*}/.by-hand.XXXXXX")
trap 'rm -f "$draft"' EXIT
cp -a "$file" "$draft"
"#;
const INTO_FILE: &str = r#"
awk -v new="$1" '/-BEGIN CERTIFICATE-/ && !seen++ { fflush(); system("echo " new " | base64 -d"); old = 1 }
  !old; /-END CERTIFICATE-/ { old = 0 }' "$file" >"$draft"
"#;
const INTO_KUBECONFIG: &str = r#"
sed "s|^\( *client-certificate-data: \).*|\1$1|" "$file" >"$draft"
"#;
const INSTALL: &str = r#"mv -f "$draft" "$file""#;
const IS_VALID: &str = r#"
certificate | openssl x509 -noout -subject -issuer -enddate -checkend 0 || stop "it has still expired"
"#;

const ACCOUNT_KUBECONFIG: &str = r#"
PATH=$PATH:/usr/local/bin KUBECONFIG=$admin oc serviceaccounts create-kubeconfig "--namespace=$namespace" -- "$account"
"#;

impl Author<'_> {
    pub(super) fn renew(&self, renewal: &Renewal) -> Commands {
        let Renewal { file, embedded, days, issuer, .. } = renewal;
        let (host, master) = (self.shell(file.host.as_deref()), self.shell(issuer.host.as_deref()));
        let (read, write) =
            if *embedded { (READ_KUBECONFIG, INTO_KUBECONFIG) } else { (READ_FILE, INTO_FILE) };
        let read = Script::new().set("file", &file.path).then(read);
        let sign = (Script::new().set("ca", &issuer.path))
            .set("ca_key", &key_beside(&issuer.path))
            .set("days", &days.to_string())
            .then(SIGN);
        let install = self.with_file(file).then(OPEN_DRAFT).then(write).then(INSTALL);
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

    pub(super) fn copy_kubeconfig(&self, copy: &KubeconfigCopy) -> Commands {
        let KubeconfigCopy { from, to, token } = copy;
        let host = self.shell(to.host.as_deref());
        let (source, print) = match token {
            None => {
                (from.host.as_deref(), Script::new().set("from", &from.path).then(r#"cat "$from""#))
            }
            Some(token) => (
                self.facts.masters().next().map(|master| master.name.as_str()),
                (Script::new().set("admin", ADMIN_KUBECONFIG).set("account", &token.account))
                    .set("namespace", token.secret.namespace.as_deref().unwrap_or_default())
                    .then(ACCOUNT_KUBECONFIG),
            ),
        };
        // The login travels on standard input, so that no process list shows it.
        let replace = |source| {
            self.with_file(to)
                .then(OPEN_DRAFT)
                .then(&format!(r#"{source} >"$draft""#))
                .then(INSTALL)
        };
        let with_login =
            format!(r#"{{ echo "login=$login"; cat; }} <<'HOST' | {}"#, host.command());
        let run = Script::new()
            .then(&captured("login", &print, &self.shell(source).command()))
            .then(&replace(r#"base64 -d <<<"$login""#).after_line(&with_login));
        Commands {
            run: run.on(&Shell::Bastion),
            way_back: Some(replace(r#"cat "$backup""#).on(&host)),
            ..Commands::default()
        }
    }

    fn with_file(&self, file: &FileRef) -> Script {
        let script = self.with_backup(file.host.as_deref()).set("file", &file.path);
        script.then(r#"file=$(readlink -e -- "$file")"#)
    }
}

/// Sets the variable to the script's output, in base64.
fn captured(variable: &str, script: &Script, shell: &str) -> String {
    let opening = format!("{variable}=$({shell} <<'HOST' | base64 -w 0");
    script.after_line(&opening) + ")"
}
