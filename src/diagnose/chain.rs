//! Finds the cause in a chain of errors, as Go programs write it: `outer: middle: inner`.

use std::sync::LazyLock;

use regex::Regex;

/// A shorter ending, such as `EOF`, says nothing without the link before it.
const SHORTEST: usize = 25;
const LONGEST: usize = 200;

/// The name of the controller that an operator puts before each line.
static CONTROLLER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[[:alnum:]_]+(Degraded|Available|Progressing|Upgradeable): ")
        .expect("a valid pattern")
});

/// Each of these begins an error that names the address, the file or the certificate at fault.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(Get|Post|Put|Head) "?https?://|proxyconnect |dial (tcp|udp)|x509: |Pod "[^"]+" cannot be scheduled"#)
        .expect("a valid pattern")
});

/// The innermost error of a message. Of several lines, one that has a known root is taken, or the last.
pub fn innermost_error(message: &str) -> String {
    // The API server ends its list of invalid fields with this.
    let message = message
        .split(", <nil>: Invalid value: \"null\": some validation")
        .next()
        .unwrap_or(message);
    let line = message.lines().find(|line| ROOT.is_match(line)).or(message.lines().last());
    let line = CONTROLLER.replace(line.unwrap_or_default(), "");
    let mut links = line.rmatch_indices(": ").map(|(position, _)| &line[position + 2..]);
    let error = match ROOT.find(&line) {
        Some(root) if line.len() - root.start() <= 2 * LONGEST => {
            let error = &line[root.start()..];
            return error.split_once("\\n").map_or(error, |(first, _)| first).to_owned();
        }
        Some(root) => &line[root.start()..],
        _ if line.len() <= LONGEST => &line,
        _ => links.find(|link| link.len() >= SHORTEST).unwrap_or(&line),
    };
    // The cut may have left an opening bracket behind.
    let error = if error.contains('(') { error } else { error.trim_end_matches(')') };
    match error.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{} ...", &error[..end]),
        None => error.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_end_of_a_chain_with_its_address() {
        let refused =
            r#"Get "https://a/healthz": dial tcp 10.0.0.1:443: connect: connection refused"#;
        let message = format!(
            "FirstDegraded: one\nRouteDegraded: cannot check: {refused}\nLastDegraded: two"
        );
        assert_eq!(innermost_error(&message), refused);
        assert_eq!(innermost_error("FirstDegraded: one\nLastDegraded: a: b"), "a: b");
        let long = format!("{}: cannot open the file of keys: EOF", "wrapped: ".repeat(30));
        assert_eq!(innermost_error(&long), "cannot open the file of keys: EOF");
        let bracketed =
            format!("not ready ({}no file of the network plugin)", "wrapped: ".repeat(30));
        assert_eq!(innermost_error(&bracketed), "no file of the network plugin");
        assert!(innermost_error(&"é".repeat(900)).ends_with("é ..."));
    }
}
