//! Finds the parts of a text that may identify someone.

use std::net::IpAddr;

use regex::Captures;

use crate::formats::pattern;

pub enum Token<'a> {
    /// In lower case. `next_label` is the word after it, if a dot joins them.
    Word {
        word: &'a str,
        next_label: Option<&'a str>,
    },
    /// With the length of its prefix, if it is written as a network.
    Address(IpAddr, Option<u8>),
    Uuid(&'a str),
}

/// `new_for` also gets the token as it is written. What it returns is given the token's form: its
/// letter case, or the dashes of `ip-10-0-0-1`.
pub fn replace(text: &str, mut new_for: impl FnMut(Token, &str) -> Option<String>) -> String {
    let new_for = &mut new_for;
    let tokens = pattern!(
        r"(?xi)
        (?<uuid> [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} )
        | - (?<dashed> [0-9]{1,3} (?:-[0-9]{1,3}){3} ) (?-u:\b)
        | (?<address> [0-9]+ (?:\.[0-9]+){3,} | (?-u:\b) [0-9a-f]{1,4} (?::[0-9a-f]{0,4}){2,} (?:\.[0-9]+)* )
          (?: / (?<prefix> [0-9]{1,3} ) (?-u:\b) )?
        | (?-u:\b) [0-9a-f]{12,} (?-u:\b)
        | (?<word> \p{L}+ )"
    );
    let replaced = tokens.replace_all(text, |found: &Captures| {
        let (whole, rest) = (&found[0], &text[found.get_match().end()..]);
        let new = if let Some(uuid) = found.name("uuid") {
            new_for(Token::Uuid(&uuid.as_str().to_lowercase()), whole)
                .map(|it| in_case_of(whole, &it))
        } else if let Some(dashed) = found.name("dashed") {
            let new = address(&dashed.as_str().replace('-', "."), None, new_for);
            new.map(|it| format!("-{}", it.replace('.', "-")))
        } else if let Some(written) = found.name("address") {
            let new = address(
                written.as_str(),
                found.name("prefix").and_then(|it| it.as_str().parse().ok()),
                new_for,
            );
            new.map(|it| it + &whole[written.len()..])
        } else if found.name("word").is_some() {
            let tld = pattern!(r"^\.([a-zA-Z]+)").captures(rest).map(|it| it[1].to_lowercase());
            let token = Token::Word { word: &whole.to_lowercase(), next_label: tld.as_deref() };
            new_for(token, whole).map(|it| in_case_of(whole, &it))
        } else {
            None
        };
        new.unwrap_or_else(|| whole.to_owned())
    });
    replaced.into_owned()
}

fn address(
    written: &str,
    prefix: Option<u8>,
    new_for: &mut dyn FnMut(Token, &str) -> Option<String>,
) -> Option<String> {
    if let Ok(address) = written.parse() {
        return new_for(Token::Address(address, prefix), written);
    }
    // A colon may end a sentence's part, and tcpdump writes a port after a dot.
    let (start, end) = written.split_at(written.rfind([':', '.'])?);
    Some(new_for(Token::Address(start.parse().ok()?, None), start)? + end)
}

fn in_case_of(written: &str, new: &str) -> String {
    let cased = new.chars().zip(written.chars().chain(std::iter::repeat(' ')));
    cased
        .flat_map(
            |(new, old)| if old.is_uppercase() { new.to_uppercase().next() } else { Some(new) },
        )
        .collect()
}
