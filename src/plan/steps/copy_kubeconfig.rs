//! Replaces a kubeconfig.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{ADMIN_KUBECONFIG, ObjectRef},
    plan::{
        FileRef, Risk,
        by_hand::{
            Commands, RunbookWriter, Script, Shell,
            credentials::{INSTALL, OPEN_DRAFT, captured},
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
        let host = writer.shell(to.host.as_deref());
        let (source, print) = match token {
            None => {
                (from.host.as_deref(), Script::new().set("from", &from.path).then(r#"cat "$from""#))
            }
            Some(token) => (
                writer.facts.masters().next().map(|master| master.name.as_str()),
                (Script::new().set("admin", ADMIN_KUBECONFIG).set("account", &token.account))
                    .set("namespace", token.secret.namespace.as_deref().unwrap_or_default())
                    .then(ACCOUNT_KUBECONFIG),
            ),
        };
        // The login travels on standard input, so that no process list shows it.
        let replace = |source| {
            writer
                .with_file(to)
                .then(OPEN_DRAFT)
                .then(&format!(r#"{source} >"$draft""#))
                .then(INSTALL)
        };
        let with_login =
            format!(r#"{{ echo "login=$login"; cat; }} <<'HOST' | {}"#, host.command());
        let run = Script::new()
            .then(&captured("login", &print, &writer.shell(source).command()))
            .then(&replace(r#"base64 -d <<<"$login""#).after_line(&with_login));
        Commands {
            run: run.on(&Shell::Bastion),
            way_back: Some(replace(r#"cat "$backup""#).on(&host)),
            ..Commands::default()
        }
    }
}

const ACCOUNT_KUBECONFIG: &str = r#"
PATH=$PATH:/usr/local/bin KUBECONFIG=$admin oc serviceaccounts create-kubeconfig "--namespace=$namespace" -- "$account"
"#;
