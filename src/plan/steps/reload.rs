//! Reloads a systemd unit.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, Risk,
    by_hand::{Commands, Function, RunbookWriter},
};

/// The unit reads its settings again, and keeps running.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reload {
    pub host: String,
    pub unit: String,
}

impl Action {
    pub fn reload(host: &str, unit: &str) -> Self {
        Self::Reload(Reload { host: host.to_owned(), unit: unit.to_owned() })
    }
}

impl fmt::Display for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reload {}", self.unit)
    }
}

impl StepKind for Reload {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Host(&self.host)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::RunAgain
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        Commands::new(writer.call(Some(&self.host), &RELOAD, [&self.unit]), None)
    }
}

/// `reload_unit UNIT`
const RELOAD: Function =
    Function::new(r#"reload_unit() { systemctl reload -- "$1"; systemctl is-active -- "$1"; }"#);
