//! Secrets that are known by their format, wherever they stand.

use std::{borrow::Cow, ops::Range, sync::OnceLock};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use regex::Regex;

use super::replace;

struct Shape {
    /// A cheap test that nearly all text fails, so that most runs compile no pattern.
    may_be_in: fn(&str) -> bool,
    /// Its first group is the secret.
    pattern: &'static str,
    /// The part of that group to hide, given the text after it. `None` for a look-alike.
    confirm: for<'a> fn(&'a str, &str) -> Option<&'a str>,
    regex: OnceLock<Regex>,
}

impl Shape {
    const fn new(may_be_in: fn(&str) -> bool, pattern: &'static str) -> Self {
        Self::confirmed(may_be_in, pattern, |secret, _| Some(secret))
    }

    const fn confirmed(
        may_be_in: fn(&str) -> bool,
        pattern: &'static str,
        confirm: for<'a> fn(&'a str, &str) -> Option<&'a str>,
    ) -> Self {
        Self { may_be_in, pattern, confirm, regex: OnceLock::new() }
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let regex = self.regex.get_or_init(|| Regex::new(self.pattern).expect("a valid pattern"));
        let found = regex.captures_iter(text).filter_map(|found| {
            let group = found.get(1)?;
            let secret = (self.confirm)(group.as_str(), &text[group.end()..])?;
            Some(group.start()..group.start() + secret.len())
        });
        found.collect()
    }
}

static SHAPES: [Shape; 15] = [
    Shape::new(
        |text| text.contains("PRIVATE KEY"),
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?s:.)*?)(?:-----END |\z)",
    ),
    // The same in base64, as a Secret or a kubeconfig holds it.
    Shape::new(
        |text| text.contains("LS0tLS1CRUdJTiB"),
        r"(LS0tLS1CRUdJTiB(?:SU0Eg|QUklW|FQyBQ|PUEVO|FTkNS)[A-Za-z0-9+/=]*)",
    ),
    // `user:password@host`, with or without a scheme. Digits and then a slash are a port.
    Shape::confirmed(
        |text| text.contains('@') && text.split(' ').any(|it| it.contains('@') && it.contains(':')),
        r#"[^ \t\r\n"']:((?:[0-9]*[^0-9/ \t\r\n"',]|/[^/ \t\r\n"])[^ \t\r\n"]*|[0-9]+)@[A-Za-z0-9\[]"#,
        without_digest,
    ),
    // The signature of a URL that gives access by itself.
    Shape::new(
        |text| text.contains("sig=") || text.contains("Signature="),
        r"(?:[?&]|u0026)(?:sig|(?:X-Amz-|X-Goog-)?Signature)=([A-Za-z0-9%+/=_-]+)",
    ),
    Shape::new(|text| text.contains("</"), r"(?i-u:password|secret|token)>([^<]+)</"),
    Shape::new(
        |text| text.contains("_PASSWORD ") || text.contains("_TOKEN ") || text.contains("_SECRET "),
        r#"_(?:PASSWORD|TOKEN|SECRET) +([^ \t\r\n'"=:*]*[0-9A-Z][^ \t\r\n'"]*)"#,
    ),
    // A token in place of the user.
    Shape::new(|text| text.contains('@') && text.contains("://"), r"://([A-Za-z0-9_.~%-]{16,})@"),
    Shape::new(|text| text.contains("sha256~"), r"sha256~([A-Za-z0-9_-]{8,})"),
    // JSON in base64: a JWT, or a whole pull secret.
    Shape::new(
        |text| text.contains("eyJ") || text.contains("ewo") || text.contains("ZXlK"),
        r"((?:eyJ|ZXlK|ewo[gJ]I)[A-Za-z0-9+/_-]{8,}(?:\.[A-Za-z0-9_-]+)*=*)",
    ),
    // A bootstrap token. The id before the dot is public.
    Shape::confirmed(
        |text| text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.len() == 16),
        r"(?:^|\\n|[^A-Za-z0-9.-])[a-z0-9]{6}\.([a-z0-9]{16})(?-u:\b)",
        |secret, after| {
            let is_host = after.strip_prefix(['.', '-']).is_some_and(starts_with_word);
            (!is_host && secret.contains(|c: char| c.is_ascii_digit())).then_some(secret)
        },
    ),
    Shape::confirmed(
        |text| text.contains("earer "),
        r"[Bb]earer +([A-Za-z0-9._~+/=-]{8,})",
        |secret, _| (!secret.starts_with("authenticat")).then_some(secret),
    ),
    Shape::confirmed(
        |text| text.contains("asic "),
        r"[Bb]asic +([A-Za-z0-9+/]{4,}=*)",
        |secret, _| {
            let login = STANDARD_NO_PAD.decode(secret.trim_end_matches('=')).ok()?;
            String::from_utf8(login).ok()?.contains(':').then_some(secret)
        },
    ),
    // Password hashes, and the keys of AWS, GitHub and GitLab.
    Shape::new(
        |text| {
            let marks = ["$apr1$", "$1$", "$2", "$5$", "$6$", "$y$", "SHA}", "AKIA", "ASIA"];
            marks.iter().chain(&["ghp_", "github_pat_", "glpat-"]).any(|it| text.contains(it))
        },
        r"(\$(?:apr1|2[abxy]?|[156y])\$[A-Za-z0-9./$=]{8,}|\{S?SHA\}[A-Za-z0-9+/=]+|(?-u:\b)A[KS]IA[A-Z0-9]{16}(?-u:\b)|(?:ghp_|github_pat_|glpat-)[A-Za-z0-9_-]{20,})",
    ),
    // The value of a flag or an environment variable, where no command is in sight.
    Shape::new(
        |text| {
            ["--pass", "token ", "creds"].iter().any(|it| text.contains(it)) && text.contains("--")
        },
        r#"--(?:password|token|(?:src-|dest-)?creds)(?: +|=)('[^']*'|"[^"]*"|\\".*?\\"|[^ \t\n'"\\$*-][^ \t\n'"]*[^ \t\n'"\\])"#,
    ),
    Shape::new(
        |text| text.contains("value'") || text.contains("value\"") || text.contains("value\\"),
        r#"(?:PASSWORD|SECRET|TOKEN|_KEY)\\*['"], *u?\\*['"]value\\*['"]: *u?\\*['"]([^'"]*[^'"\\])"#,
    ),
];

/// Hides only what is a secret in any text, so a command that ocp-fix suggests is safe from it.
pub fn hide(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for shape in &SHAPES {
        if (shape.may_be_in)(&text)
            && let Cow::Owned(masked) = replace(&text, shape.find(&text))
        {
            text = masked.into();
        }
    }
    text
}

/// `image:tag@sha256:…` is no login, though one may stand before it.
fn without_digest<'a>(password: &'a str, after: &str) -> Option<&'a str> {
    if after.starts_with("@sha256:") || after.starts_with("@sha512:") {
        return password.rsplit_once('@').map(|(password, _)| password);
    }
    Some(password)
}

fn starts_with_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Hides random base64 of the length of an AWS secret key, or of one line of a PEM file.
/// Digests are safe, because they have letters of only one case.
pub fn hide_random_keys(text: &str) -> Cow<'_, str> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let mut end = 0;
    let keys = text.as_bytes().chunk_by(|a, b| is_base64(a) == is_base64(b)).filter_map(|run| {
        end += run.len();
        let is_mixed = || {
            let has_many = |is: fn(&u8) -> bool| run.iter().filter(|it| is(it)).count() >= 9;
            has_many(u8::is_ascii_uppercase) && has_many(u8::is_ascii_lowercase)
        };
        (matches!(run.len(), 40 | 64) && is_mixed()).then(|| end - run.len()..end)
    });
    replace(text, keys)
}
