//! Confirms that a safeguard has no objection.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::NODE_CONFIG,
    plan::{
        Action, Risk, Safeguard,
        by_hand::{Commands, Function, RunbookWriter},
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
        let hosts = self.safeguard.hosts_to_ask(writer.facts.cx());
        let hosts: Vec<_> = hosts.map(|host| writer.host(&host.name)).collect();
        let note = "This reads the nodes' files. A node service that was not restarted since they changed still uses the old ones.";
        let run = writer.call(None, &NONE_LOCKED_OUT, [NODE_CONFIG].into_iter().chain(hosts));
        Commands { note: Some(note.to_owned()), ..Commands::new(run, None) }
    }
}

/// `none_locked_out NODE_CONFIG HOST...`
const NONE_LOCKED_OUT: Function = Function::new(
    r#"
setting() { sed -nr "s/^ *$1: *[\"']?([^\"' ]*).*/\1/p" "$2" | tr -d '\r'; }
is_admitted() {
  cd "${1%/*}"; kubeconfig=$(setting masterKubeConfig "$1"); name=$(setting nodeName "$1")
  data=$(setting client-certificate-data "$kubeconfig"); [[ $data ]] || data=$(base64 <"$(setting client-certificate "$kubeconfig")")
  certified=$(base64 -d <<<"$data" | openssl x509 -noout -subject -nameopt multiline | sed -n 's/^ *commonName *= system:node://p')
  [[ $certified == "${certified,,}" && $certified == "${name:-$certified}" ]] || stop "the certificate says system:node:$certified"
}
none_locked_out() { for host in "${@:2}"; do on "$host" is_admitted "$1" || stop "$host might be locked out"; done; }
"#,
);
