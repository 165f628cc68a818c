//! Confirms that a safeguard has no objection.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::shell::quote,
    model::NODE_CONFIG,
    plan::{
        Action, Risk, Safeguard,
        by_hand::{Commands, RunbookWriter, Script, Shell},
    },
};

/// Reads the cluster again, and fails if the safeguard objects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Require {
    pub safeguard: Safeguard,
}

impl Action {
    pub fn require(safeguard: Safeguard) -> Self {
        Self::Require(Require { safeguard })
    }
}

impl fmt::Display for Require {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "confirm that {}", self.safeguard)
    }
}

impl StepKind for Require {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        Vec::new()
    }

    fn reverse(&self) -> Reverse {
        Reverse::NotNeeded
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let test = Script::new().set("config", NODE_CONFIG).then(IS_ADMITTED);
        let mut script = Script::new()
            .then(&format!("admitted() {{\n{}}}", test.nested_in(r#""$@""#)))
            .then("doubtful=");
        for host in self.safeguard.hosts_to_ask(writer.facts.cx()) {
            let shell = writer.shell(Some(&host.name)).command();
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
