//! Opens a UDP port in a host's running firewall.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, Risk,
    by_hand::{Commands, RunbookWriter, Script},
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
        let FirewallRule { host, port } = &self.rule;
        let start = Script::new().set("port", &port.to_string()).then(RULE);
        let command = |code| start.clone().then(code).on(&writer.shell(Some(host)));
        Commands {
            run: command(
                r#"iptables -w -C "${rule[@]}" 2>/dev/null || iptables -w -I "${rule[@]}""#,
            ),
            check: Some(command(r#"iptables -w -C "${rule[@]}""#)),
            way_back: Some(command(r#"iptables -w -D "${rule[@]}""#)),
            ..Commands::default()
        }
    }
}

const RULE: &str = r#"rule=(INPUT -p udp --dport "$port" -m comment --comment ocp-fix -j ACCEPT)"#;
