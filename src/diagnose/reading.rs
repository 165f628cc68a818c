//! Reads a chain of errors that no signature knows: who failed to do what, and what to run next.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Pattern;

const DISCLAIMER: &str = "This is a reading of the error, and not a known class.";
/// The innermost error is at the end, and a task's result may have megabytes.
const LONGEST_TEXT: usize = 16 << 10;

pub struct Reading {
    pub summary: String,
    pub advice: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grammar {
    errors: Vec<Error>,
    owners: Vec<Component>,
    components: Vec<Component>,
}

/// `$target` and the other captures of its pattern, and `$owner`, are filled into its texts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Error {
    /// The pattern is compiled only for a text that has one of these, in lower case.
    cues: Vec<String>,
    pattern: Pattern,
    summary: String,
    advice: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Component {
    pattern: Pattern,
    name: String,
    advice: String,
}

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("grammar.yaml")).expect("a valid grammar"));

fn first_of<'a>(components: &'a [Component], text: &str) -> Option<&'a Component> {
    components.iter().find(|it| it.pattern.regex().is_match(text))
}

/// `None` if the message has no error that the grammar knows.
pub fn read(message: &str) -> Option<Reading> {
    let text = &message[message.floor_char_boundary(message.len().saturating_sub(LONGEST_TEXT))..];
    let lower = text.to_ascii_lowercase();
    let cued = GRAMMAR.errors.iter().filter(|it| it.cues.iter().any(|cue| lower.contains(cue)));
    let (error, found) =
        cued.filter_map(|it| Some((it, it.pattern.regex().captures(text)?))).next()?;
    // The address is often further out in the chain than the error.
    let target = found.name("target").map(|it| it.as_str()).or_else(|| address_in(text));
    let in_url = address_in(text).filter(|_| found.name("target").is_some());
    let owner = target.into_iter().chain(in_url).find_map(|it| first_of(&GRAMMAR.owners, it));
    let fill = |template: &str| {
        let named = match (owner, target) {
            (Some(owner), Some(_)) => format!("{} at $target", owner.name),
            _ => "$target".to_owned(),
        };
        // What the text has is filled in last, and is not expanded again.
        let target = target.unwrap_or("the server").replace('$', "$$");
        let mut filled = String::new();
        found.expand(&template.replace("$owner", &named).replace("$target", &target), &mut filled);
        filled
    };
    let further = owner.filter(|_| error.summary.contains("$owner"));
    let further =
        further.or_else(|| first_of(&GRAMMAR.components, text)).map(|it| it.advice.as_str());
    let advice = [Some(&*fill(&error.advice)), further, Some(DISCLAIMER)];
    Some(Reading {
        summary: fill(&error.summary),
        advice: advice.into_iter().flatten().collect::<Vec<_>>().join(" "),
    })
}

/// The name of the component that the message or its task is about, and what to run.
pub fn component_in(text: &str) -> Option<(&'static str, &'static str)> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    first_of(&GRAMMAR.components, text).map(|it| (it.name.as_str(), it.advice.as_str()))
}

/// As [`component_in`], for the one that a whole text speaks of most often.
pub fn main_component_in(text: &str) -> Option<(&'static str, &'static str)> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    let counts =
        GRAMMAR.components.iter().map(|it| (it, it.pattern.regex().find_iter(text).count()));
    let (most, _) = counts.filter(|(_, count)| *count > 0).rev().max_by_key(|(_, count)| *count)?;
    Some((&most.name, &most.advice))
}

/// The host and port of the last URL.
fn address_in(text: &str) -> Option<&str> {
    let starts = text.rmatch_indices("://").map(|(start, _)| &text[start + 3..]);
    let is_of_address = |c: char| c.is_ascii_alphanumeric() || "._-:[]@".contains(c);
    let mut addresses =
        starts.filter_map(|rest| rest.split(|c| !is_of_address(c)).next()?.rsplit('@').next());
    addresses.find(|it| !it.is_empty()).map(|it| it.trim_end_matches([':', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_every_cue_is_in_lower_case() {
        let components = GRAMMAR.owners.iter().chain(&GRAMMAR.components);
        for pattern in
            components.map(|it| &it.pattern).chain(GRAMMAR.errors.iter().map(|it| &it.pattern))
        {
            pattern.compile().unwrap();
        }
        assert!(GRAMMAR.errors.iter().flat_map(|it| &it.cues).all(|it| *it == it.to_lowercase()));
    }

    #[test]
    fn it_names_what_was_tried_and_whose_address_that_is() {
        for (message, summary) in [
            (
                "dial tcp 192.0.2.1:2379: connect: connection refused",
                "nothing listens for etcd at 192.0.2.1:2379",
            ),
            (
                r#"Get "https://172.30.0.1:443/api": dial tcp 172.30.0.1:443: i/o timeout"#,
                "the API's Service at 172.30.0.1:443 does not answer",
            ),
            (
                "lookup api-int.example.com on [::1]:53: read udp: connection refused",
                "the host has no DNS server",
            ),
            (
                "dial tcp: lookup a.apps.example.com on 192.0.2.1:53: no such host",
                "DNS has no record for the router at a.apps.example.com",
            ),
            (
                r#"Get "https://u:secret@mirror:8443/v2/": x509: certificate signed by unknown authority"#,
                "the certificate of the registry at mirror:8443",
            ),
            ("Unable to connect to the server: lookup a.test: no such host", "record for a.test"),
            ("x509: certificate is valid for a, b, not c", "lacks the name c"),
            ("open /var/lib/etcd/x: permission denied", "etcd at /var/lib/etcd/x"),
        ] {
            let reading = read(message).unwrap();
            assert!(reading.summary.contains(summary), "{message}: {}", reading.summary);
            assert!(reading.advice.ends_with(DISCLAIMER));
        }
        assert!(read("the disk is fine").is_none());
    }
}
