//! Opening a port.

use super::{Author, Commands, Script};
use crate::plan::Opening;

const RULE: &str = r#"rule=(INPUT -p udp --dport "$port" -m comment --comment ocp-fix -j ACCEPT)"#;

impl Author<'_> {
    pub(super) fn open(&self, Opening { host, port }: &Opening) -> Commands {
        let start = Script::new().set("port", &port.to_string()).then(RULE);
        let command = |code| start.clone().then(code).on(&self.shell(Some(host)));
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
