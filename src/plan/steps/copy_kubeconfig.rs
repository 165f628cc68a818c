//! Replaces a kubeconfig.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{ADMIN_KUBECONFIG, ObjectRef},
    plan::{
        FileRef, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            common::{DRAFT, RESTORE},
        },
    },
};

/// Replaces a kubeconfig by a copy of another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KubeconfigCopy {
    pub from: FileRef,
    pub to: FileRef,
    /// The copy keeps only the server and its CAs, and logs in with this service account's token.
    pub token: Option<AccountToken>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccountToken {
    pub account: String,
    pub secret: ObjectRef,
}

impl fmt::Display for KubeconfigCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.token {
            Some(token) => write!(f, "write {} with the token of {}", self.to.path, token.secret),
            None => write!(f, "copy {} to {}", self.from.path, self.to.path),
        }
    }
}

impl StepKind for KubeconfigCopy {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.to)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("restore {} byte for byte", self.to.path))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { from, to, token } = self;
        let source = match token {
            None => writer.call(from.host.as_deref(), &PRINT, [&from.path]),
            Some(AccountToken { account, secret }) => {
                let master = writer.facts.masters().next().map(|master| master.name.as_str());
                let namespace = secret.namespace.as_deref().unwrap_or_default();
                writer.call(master, &OF_ACCOUNT, [ADMIN_KUBECONFIG, namespace, account])
            }
        };
        let host = writer.host(to.host.as_deref().unwrap_or_default());
        let run = format!("{} {source}", writer.call(None, &WRITE, [host, &to.path]));
        Commands::new(run, Some(writer.call(Some(host), &RESTORE, [&to.path])))
    }
}

/// `print_file FILE`
const PRINT: Function = Function::new(r#"print_file() { cat -- "$1"; }"#);

/// `kubeconfig_of ADMIN_KUBECONFIG NAMESPACE ACCOUNT`
const OF_ACCOUNT: Function = Function::new(
    r#"kubeconfig_of() { PATH=$PATH:/usr/local/bin KUBECONFIG=$1 oc serviceaccounts create-kubeconfig "--namespace=$2" -- "$3"; }"#,
);

/// `write_output HOST FILE COMMAND...`
const WRITE: Function = Function::new(
    r#"
write_file() { open_draft "$1"; base64 -d <<<"$2" >"$draft"; install_draft; }
write_output() { content=$("${@:3}" | base64 -w 0); on "$1" write_file "$2" "$content"; }
"#,
)
.using(&[&DRAFT]);
