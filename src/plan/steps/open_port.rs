//! Opens a UDP port in a host's running firewall.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, Risk,
    by_hand::{Commands, Function, RunbookWriter},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OpenPort {
    pub rule: FirewallRule,
}

impl Action {
    pub fn open_port(host: &str, port: u16) -> Self {
        Self::OpenPort(OpenPort { rule: FirewallRule { host: host.to_owned(), port } })
    }
}

impl fmt::Display for OpenPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "insert {}", self.rule)
    }
}

/// A rule at the top of a host's running firewall that accepts a UDP port. A reboot removes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FirewallRule {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for FirewallRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the firewall rule for UDP {} on {}", self.port, self.host)
    }
}

impl StepKind for OpenPort {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Host(&self.rule.host)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("delete {}", self.rule))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let (host, port) = (Some(self.rule.host.as_str()), self.rule.port.to_string());
        Commands::new(
            writer.call(host, &SET_RULE, ["-I", &port]),
            Some(writer.call(host, &SET_RULE, ["-D", &port])),
        )
    }
}

/// `set_rule -I|-D PORT`
const SET_RULE: Function = Function::new(
    r#"
set_rule() {
  local rule=(INPUT -p udp --dport "$2" -m comment --comment ocp-fix -j ACCEPT)
  if [[ $1 == -D ]] || ! iptables -w -C "${rule[@]}" 2>/dev/null; then iptables -w "$1" "${rule[@]}"; fi
}
"#,
);
