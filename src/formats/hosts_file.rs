//! The lines of `/etc/hosts` that point a name at the loopback interface.

use std::net::IpAddr;

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

fn maps_to_loopback(line: &str, name: &str) -> bool {
    let mut words = without_comment(line).split_whitespace();
    words
        .next()
        .and_then(|address| address.parse::<IpAddr>().ok())
        .is_some_and(|address| address.is_loopback())
        && words.any(|word| word.eq_ignore_ascii_case(name))
}

/// Each with its line number, and without its comment.
pub fn loopback_entries<'a>(
    text: &'a str,
    name: &'a str,
) -> impl Iterator<Item = (usize, String)> + 'a {
    let entries = (1..).zip(text.lines()).filter(move |(_, line)| maps_to_loopback(line, name));
    entries.map(|(number, line)| (number, without_comment(line).trim_end().to_owned()))
}

/// Removes the name from those lines, and removes a line that has no other name.
pub fn without_loopback_entries(text: &str, name: &str) -> String {
    let edit = |line: &str| {
        let entry = without_comment(line).trim_end();
        let kept: String = entry
            .split_inclusive([' ', '\t'])
            .filter(|word| !word.trim_end().eq_ignore_ascii_case(name))
            .collect();
        if kept.split_whitespace().count() > 1 {
            [kept.trim_end(), &line[entry.len()..]].concat()
        } else {
            String::new()
        }
    };
    text.split_inclusive('\n')
        .map(|line| if maps_to_loopback(line, name) { edit(line) } else { line.to_owned() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_only_that_name_and_only_from_loopback_lines() {
        let kept =
            "192.0.2.1 m.example.com\n# 127.0.0.1 m.example.com\n127.0.0.1 m.example.com.au\n";
        let text = format!(
            "127.0.0.1\tM.example.com localhost # mine\r\n::1 localhost m.example.com\n127.0.1.1 m.example.com\n{kept}"
        );
        assert_eq!(
            loopback_entries(&text, "m.example.com").map(|(line, _)| line).collect::<Vec<_>>(),
            [1, 2, 3]
        );
        assert_eq!(
            without_loopback_entries(&text, "m.example.com"),
            format!("127.0.0.1\tlocalhost # mine\r\n::1 localhost\n{kept}")
        );
    }
}
