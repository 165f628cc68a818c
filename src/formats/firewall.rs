//! The files from which a firewall takes its rules at boot.

use anyhow::{Context, Result};

pub const IPTABLES_FILE: &str = "/etc/sysconfig/iptables";
pub const FIREWALLD_FILE: &str = "/etc/firewalld/direct.xml";
const NO_DIRECT_RULES: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<direct>\n</direct>\n";

fn accepting(port: u16) -> String {
    format!("-p udp -m udp --dport {port} -m comment --comment ocp-fix -j ACCEPT")
}

/// The filter table in the output of `iptables-save`, which may have other tables too.
pub fn filter_table(saved: &str) -> Option<&str> {
    let mut starts = saved.match_indices("*filter").map(|(at, _)| at);
    let table = &saved[starts.find(|at| *at == 0 || saved[..*at].ends_with('\n'))?..];
    Some(table.find("\nCOMMIT").map_or(table, |end| &table[..=end]))
}

/// The saved rules, with one that accepts the port before all others of the filter table.
pub fn with_saved_rule(saved: &str, port: u16) -> Result<String> {
    let table = filter_table(saved).context("it has no filter table")?;
    let rule = format!("-A INPUT {}\n", accepting(port));
    let lines = table.split_inclusive('\n');
    let header = lines.take_while(|line| !line.starts_with(['-', '['])).map(str::len).sum();
    let (header, rules) = table.split_at(header);
    let rule = if rules.starts_with(&rule) { "" } else { &rule };
    Ok(saved.replacen(table, &[header, rule, rules].concat(), 1))
}

/// firewalld's direct rules, which come before its zones, with one that accepts the port.
pub fn with_direct_rule(direct: Option<&str>, port: u16) -> Result<String> {
    let text = direct.filter(|it| !it.contains("<direct/>")).unwrap_or(NO_DIRECT_RULES);
    let place = r#"ipv="ipv4" table="filter" chain="INPUT" priority="-100""#;
    let rule = format!("  <rule {place}>{}</rule>\n", accepting(port));
    let end = text.rfind("</direct>").context("it has no </direct>")?;
    let rule = if text.contains(&rule) { "" } else { &rule };
    Ok([&text[..end], rule, &text[end..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_goes_first_into_the_filter_table_and_only_once() {
        let file = |rule: &str| {
            format!(
                "# *filter\n*nat\n-A INPUT -j A\nCOMMIT\n*filter\n:INPUT DROP [0:0]\n{rule}-A INPUT -j B\nCOMMIT\n"
            )
        };
        let wanted = file(&format!("-A INPUT {}\n", accepting(4789)));
        assert_eq!(with_saved_rule(&file(""), 4789).unwrap(), wanted);
        assert_eq!(with_saved_rule(&wanted, 4789).unwrap(), wanted);
        assert!(with_saved_rule("*nat\nCOMMIT\n", 4789).is_err());
    }

    #[test]
    fn a_direct_rule_is_added_beside_the_others_and_only_once() {
        let new = with_direct_rule(Some("<direct>\n  <chain/>\n</direct>"), 4789).unwrap();
        assert!(
            new.starts_with("<direct>\n  <chain/>\n  <rule ")
                && new.ends_with("</rule>\n</direct>")
        );
        assert_eq!(with_direct_rule(Some(&new), 4789).unwrap(), new);
        roxmltree::Document::parse(&with_direct_rule(None, 4789).unwrap()).unwrap();
    }
}
