//! What may be quoted of a line that Ansible rejects or misreads.
//!
//! Such a line cannot be parsed, and may be the middle of a wrapped secret. So only the parts that
//! are known to be harmless are shown: a section header, a host, and the names of variables.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::mask::{self, MASK};

const MAX_LENGTH: usize = 1000;

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\[ *[A-Za-z_][A-Za-z0-9_ .-]*(?:: *[a-z]+ *\]?|\])$").expect("a valid pattern")
});
/// Each alternative captures the part to show.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        // A variable, or a key of a YAML inventory.
        r"(?:^|[ \t])((?:[a-z]+(?:_[a-z][a-z0-9]*)+|all|hosts|vars|children)[ \t]*(?:=[ \t]*|:[ \t]+|:$))",
        // A host, by its full name or its address.
        r"^((?:- )?[A-Za-z0-9\[\]:-]+(?:\.[a-z0-9-]+){2,}:?)(?:[ \t]|$)",
        // A placeholder that nobody filled in.
        r"(\{\{ *[A-Za-z_]+ *\}\})",
        // JSON's spelling in a Python literal.
        r#"(['"][A-Za-z_]+['"]: *(?:true|false|null))(?-u:\b)"#,
    ];
    Regex::new(&parts.join("|")).expect("a valid pattern")
});

/// `message` says what is wrong with the line.
pub fn of(line: &str, message: &str) -> String {
    let line = line.trim();
    let line = &line[..line.floor_char_boundary(MAX_LENGTH)];
    if line.contains('\0') {
        return String::new();
    }
    if HEADER.is_match(line) || message.contains(&format!("`{line}`")) {
        return line.to_owned();
    }
    let (mut shown, mut done) = (String::new(), 0);
    let mut name = "";
    while let Some(found) = HARMLESS.captures_at(line, done) {
        let Some(part) = found.iter().skip(1).flatten().next() else { break };
        shown += &between(name, &line[done..part.start()]);
        shown += part.as_str();
        (name, done) = (part.as_str(), part.end());
    }
    shown + &between(name, &line[done..])
}

/// The text after a harmless part: a mask, unless it is a boolean or a version.
fn between(name: &str, text: &str) -> String {
    let value = text.trim();
    let is_version =
        value.contains('.') && value.chars().all(|c| c.is_ascii_digit() || "v.'\"".contains(c));
    let is_plain = is_version || ["true", "false"].contains(&&*value.to_ascii_lowercase());
    if value.is_empty() || is_plain && !name.is_empty() && !mask::is_secret_name(name) {
        return text.to_owned();
    }
    let blank = |is_there| if is_there { " " } else { "" };
    [blank(text.starts_with([' ', '\t'])), MASK, blank(text.ends_with([' ', '\t']))].concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn shows_hosts_and_names_and_no_values() {
        for (line, shown) in [
            ("[OSEv3 :vars]", "[OSEv3 :vars]"),
            ("openshift_release: 3.11", "openshift_release: 3.11"),
            ("my_phrase: two words", "my_phrase: §"),
            ("m1.example.com a_b='x y  ansible_user = z", "m1.example.com a_b=§ ansible_user = §"),
            ("id_p=[{'a': 'b', 'login': true}]", "id_p=§ 'login': true§"),
            ("ter2', 'url': 'ldap://a'}]", "§"),
            ("hunter2", "§"),
        ] {
            assert_eq!(super::of(line, ""), shown.replace('§', super::MASK));
        }
    }
}
