//! Confirming that NodeRestriction would turn no node away.

use super::{Author, Commands, Script, Shell};
use crate::{formats::shell::quote, model::NODE_CONFIG, plan::Safeguard};

const IS_ADMITTED: &str = r#"
setting() { sed -nr "s/^ *$1: *[\"']?([^\"' ]*).*/\1/p" "$2" | tr -d '\r'; }
cd "${config%/*}"
kubeconfig=$(setting masterKubeConfig "$config")
name=$(setting nodeName "$config")
data=$(setting client-certificate-data "$kubeconfig")
[[ $data ]] || data=$(base64 <"$(setting client-certificate "$kubeconfig")")
certified=$(base64 -d <<<"$data" | openssl x509 -noout -subject -nameopt multiline |
  sed -n 's/^ *commonName *= system:node://p')
[[ $certified == "${certified,,}" && $certified == "${name:-$certified}" ]] ||
  stop "the certificate says system:node:$certified"
"#;

impl Author<'_> {
    pub(super) fn confirm(&self, safeguard: &Safeguard) -> Commands {
        let test = Script::new().set("config", NODE_CONFIG).then(IS_ADMITTED);
        let mut script = Script::new()
            .then(&format!("admitted() {{\n{}}}", test.nested_in(r#""$@""#)))
            .then("doubtful=");
        for host in safeguard.hosts_to_ask(self.facts) {
            let shell = self.shell(Some(&host.name)).command();
            let name = quote(&format!(" {}", host.subject()));
            script = script.then(&format!("admitted {shell} || doubtful+={name}"));
        }
        let script =
            script.then(r#"[[ ! $doubtful ]] || stop "these might be locked out:$doubtful""#);
        Commands {
            note: Some(
                "This reads the nodes' files. A node service that was not restarted since they changed still uses the old ones."
                    .to_owned(),
            ),
            run: script.on(&Shell::Bastion),
            ..Commands::default()
        }
    }
}
