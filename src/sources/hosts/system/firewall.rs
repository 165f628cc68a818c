//! Follows a UDP packet from another node through the output of `iptables-save`.
//!
//! A rule that depends on more than the protocol, port and state may or may not match. Such a rule
//! can let the packet in and can never bar it, so doubt raises no alarm.

use std::collections::HashMap;

use itertools::Itertools;

use super::links::is_internal;

/// iptables itself refuses loops, so only garbled output goes this deep.
const DEEPEST_CHAIN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    Perhaps,
    Yes,
}

enum Fate<'a> {
    Accepted,
    BarredBy(&'a str),
}

struct Rule<'a> {
    text: &'a str,
    matches: Match,
    target: String,
}

/// The rule or policy that is sure to turn the packet away.
pub fn barring_rule(table: &str, port: u16) -> Option<&str> {
    let chains = table.lines().filter_map(|line| parse_rule(line, port)).into_group_map();
    match follow(&chains, "INPUT", Match::Yes, DEEPEST_CHAIN) {
        Some(Fate::Accepted) => None,
        Some(Fate::BarredBy(rule)) => Some(rule),
        None => table.contains("\n:INPUT DROP").then_some("-P INPUT DROP"),
    }
}

fn follow<'a>(
    chains: &HashMap<String, Vec<Rule<'a>>>,
    chain: &str,
    mut reached: Match,
    depth: usize,
) -> Option<Fate<'a>> {
    for rule in chains.get(chain)? {
        match (rule.target.as_str(), rule.matches.min(reached)) {
            (_, Match::No) | ("DROP" | "REJECT", Match::Perhaps) => {}
            ("ACCEPT", _) => return Some(Fate::Accepted),
            ("DROP" | "REJECT", Match::Yes) => return Some(Fate::BarredBy(rule.text)),
            ("RETURN", _) if rule.matches == Match::Yes => return None,
            ("RETURN", _) => reached = Match::Perhaps,
            (target, reached) => {
                if let fate @ Some(_) = follow(chains, target, reached, depth.checked_sub(1)?) {
                    return fate;
                }
            }
        }
    }
    None
}

/// With its chain.
fn parse_rule(text: &str, port: u16) -> Option<(String, Rule<'_>)> {
    let mut words = shlex::Shlex::new(text.strip_prefix("-A ")?);
    let chain = words.next()?;
    let mut matches = Match::Yes;
    let mut is_negated = false;
    while let Some(option) = words.next() {
        let holds = match option.as_str() {
            "-j" | "-g" => return Some((chain, Rule { text, matches, target: words.next()? })),
            "!" => {
                is_negated = true;
                continue;
            }
            "-m" | "--comment" => words.next().map(|_| true),
            "-p" => words.next().map(|protocol| protocol == "udp" || protocol == "all"),
            "--dport" | "--dports" => words.next().map(|ports| includes(&ports, port)),
            "--state" | "--ctstate" => words.next().map(|states| states.contains("NEW")),
            "-i" => words.next().filter(|interface| is_internal(interface)).map(|_| false),
            _ => None,
        };
        let is_negated = std::mem::take(&mut is_negated);
        matches = matches.min(match holds {
            Some(holds) if holds == is_negated => Match::No,
            Some(_) => Match::Yes,
            None => Match::Perhaps,
        });
    }
    None
}

fn includes(ports: &str, port: u16) -> bool {
    ports.split(',').any(|range| {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        first.parse().is_ok_and(|first: u16| first <= port)
            && last.parse().is_ok_and(|last: u16| port <= last)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const REJECT: &str = "-A INPUT -j REJECT --reject-with icmp-host-prohibited";

    /// A node's table, with `rules` where the installer puts its own.
    fn barring(rules: &str) -> Option<String> {
        let table = format!(
            "*filter\n:INPUT ACCEPT [0:0]\n:ALLOW - [0:0]\n\
            -A INPUT -m comment --comment \"no -j ACCEPT here\" -j KUBE-FIREWALL\n\
            -A INPUT -m state --state RELATED,ESTABLISHED -j ACCEPT\n\
            -A INPUT -p icmp -j ACCEPT\n-A INPUT -i lo -j ACCEPT\n\
            -A INPUT -p tcp -m state --state NEW -m tcp --dport 22 -j ACCEPT\n\
            -A INPUT -j ALLOW\n{REJECT}\n\
            -A KUBE-FIREWALL -m mark --mark 0x8000/0x8000 -j DROP\n\
            -A ALLOW -i tun0 -j ACCEPT\n{rules}\nCOMMIT\n"
        );
        barring_rule(&table, 4789).map(str::to_owned)
    }

    #[test]
    fn the_port_is_open_by_any_rule_that_may_accept_it() {
        for rules in [
            "-A ALLOW -p udp -m state --state NEW -m udp --dport 4789 -j ACCEPT",
            "-A ALLOW -p udp -m multiport --dports 53,4000:5000 -j ACCEPT",
            "-A ALLOW -s 10.0.0.0/8 -j ACCEPT",
            "-A ALLOW ! -p tcp -j ACCEPT",
            "-A ALLOW -i eth0 -g ZONE\n-A ZONE -p udp -m conntrack --ctstate NEW -j ACCEPT",
            "-A ALLOW -i eth1 -j ZONE\n-A ZONE -j DROP\n-A ALLOW -j ACCEPT",
        ] {
            assert_eq!(barring(rules), None, "{rules}");
        }
    }

    #[test]
    fn the_first_rule_that_is_sure_to_bar_it_is_named() {
        for rules in [
            "-A ALLOW -p tcp -m tcp --dport 4789 -j ACCEPT",
            "-A ALLOW -p udp -m udp --dport 4788 -j ACCEPT",
            "-A ALLOW -j RETURN\n-A ALLOW -j ACCEPT",
            "-A INPUT -p udp -m udp --dport 4789 -j ACCEPT",
        ] {
            assert_eq!(barring(rules).as_deref(), Some(REJECT), "{rules}");
        }
        let drop = "-A ALLOW -p udp -m udp --dport 4789 -j DROP";
        assert_eq!(barring(&format!("{drop}\n-A ALLOW -j ACCEPT")).as_deref(), Some(drop));
        assert_eq!(barring_rule("*filter\n:INPUT DROP [0:0]\n", 4789), Some("-P INPUT DROP"));
        assert_eq!(barring_rule("*filter\n:INPUT ACCEPT [0:0]\n", 4789), None);
    }
}
