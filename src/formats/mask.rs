//! Hides secrets in text and values that are about to be shown or stored.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub const MASK: &str = "********";

/// A variable holds a secret if a word in its name ends in one of these.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "tokens",
    "credential",
    "credentials",
    "accesskey",
    "accountkey",
    "activationkey",
    "apikey",
    "privatekey",
    "secretkey",
    "dockercfg",
    "dockerconfigjson",
];
/// These count only as a name's last word.
const SECRET_LAST_WORDS: &[&str] = &["pass", "pw", "pwd", "auth", "authorization", "vault"];
/// After one of these words, "key" means a label key, a map key or a public key.
const HARMLESS_KEYS: &[&str] = &["label", "public", "pub", "topology", "taint", "host", "gpg"];
/// A name that ends in one of these only says where or what a secret is.
const HARMLESS_LAST_WORDS: &[&str] = &[
    "file", "files", "filename", "keyfile", "path", "dir", "name", "names", "ref", "url", "config",
    "seconds", "ttl", "type", "kind", "provider", "replace",
];

/// Secrets that are recognised by their format. Each alternative captures the part to hide.
static SECRET_FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?s:.)*?)(?:-----END |\z)",
        r#"://[^ \t\n/:'"]*:([^ \t\n/'"]+)@"#,
        r"[Bb]earer +([A-Za-z0-9._~+/=-]{8,})",
        r#"sshpass +-p *('[^']*'|"[^"]*"|[^ \t\n'"]+)"#,
        r"Authorization: Basic +([A-Za-z0-9+/=]+)",
        r"(\$(?:apr1|2[abxy]?|[156])\$[A-Za-z0-9./$=]{8,}|\{S?SHA\}[A-Za-z0-9+/=]+)",
        r"(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]*)",
        r#"--(?:password|token|creds) +('[^']*'|"[^"]*"|[^ \t\n'"-][^ \t\n'"]*)"#,
        r#"(?:PASSWORD|SECRET|TOKEN|_KEY)['"], *['"]value['"]: *['"]([^'"]+)"#,
    ];
    Regex::new(&forms.join("|")).expect("a valid pattern")
});

/// Whether something in the text has been hidden, so that it must not be written anywhere.
pub fn is_masked(text: &str) -> bool {
    text.contains(MASK)
}

/// Whether a variable or key of this name holds a secret, rather than naming or locating one.
pub fn is_secret_name(name: &str) -> bool {
    let spaced = space_words(name);
    let words: Vec<&str> = spaced.split_whitespace().collect();
    match words[..] {
        [] | [.., "image", "pull", "secret" | "secrets"] => false,
        [.., last] if HARMLESS_LAST_WORDS.contains(&last) => false,
        [.., last] if SECRET_LAST_WORDS.contains(&last) => true,
        [.., kind, "key"] | [.., kind, "key", "data"] if !HARMLESS_KEYS.contains(&kind) => true,
        _ => words.iter().any(|word| SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))),
    }
}

/// Turns `snake_case`, `kebab-case` and `camelCase` into lower-case words.
fn space_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        if c.is_ascii_alphabetic() {
            spaced.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    spaced
}

/// The text with its secrets replaced by `********`.
pub fn line(text: &str) -> String {
    let without_forms = SECRET_FORMS.replace_all(text, |found: &regex::Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        let before = &text[whole.start()..secret.start()];
        [before, MASK, &text[secret.end()..whole.end()]].concat()
    });
    without_forms.split_inclusive('\n').map(hide_assignments).collect()
}

/// The value of the variable `name` with its secrets replaced by `********`.
/// Lists and maps keep their shape; booleans, nulls and empty strings are not masked.
pub fn value(name: &str, value: &Value) -> Value {
    hide_value(value, is_secret_name(name))
}

fn hide_value(value: &Value, is_secret: bool) -> Value {
    match value {
        Value::String(text) if is_secret && !is_trivial(text) => MASK.into(),
        Value::Number(_) if is_secret => MASK.into(),
        Value::String(text) => line(text).into(),
        Value::Array(items) => items.iter().map(|item| hide_value(item, is_secret)).collect(),
        Value::Object(entries) => {
            // In environment variables and node group edits, a sibling key holds the name of
            // `value`.
            let label = entries.get("name").or_else(|| entries.get("key"));
            let is_labelled = label.and_then(Value::as_str).is_some_and(is_secret_name);
            let hide = |(key, value): (&String, _)| {
                let is_secret = is_secret || is_secret_name(key) || is_labelled && key == "value";
                (key.clone(), hide_value(value, is_secret))
            };
            entries.iter().map(hide).collect()
        }
        _ => value.clone(),
    }
}

fn is_trivial(text: &str) -> bool {
    ["", "true", "false", "yes", "no", "null", "none"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
}

fn hide_assignments(line: &str) -> String {
    let mut masked = String::with_capacity(line.len());
    let mut done = 0;
    for (at, separator) in line.match_indices(['=', ':']) {
        let Some(before) = line.get(done..at) else {
            continue;
        };
        let key = before.trim_end().trim_end_matches(['\'', '"', '\\']);
        let lead = key.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if !is_secret_name(&key[lead.len()..]) {
            continue;
        }
        let rest = line[at + 1..].trim();
        let is_first = done == 0 && !lead.contains(|c| !" \t#;+-\u{feff}".contains(c));
        let terminators: &[char] = match separator {
            _ if is_first => &[],
            "=" => &[' ', '\t'],
            _ => &[',', '}'],
        };
        let (skipped, secret) = leading_value(rest, terminators);
        if !is_trivial(secret) {
            let start = line.trim_end().len() - rest.len() + skipped;
            masked.extend([&line[done..start], MASK]);
            done = start + secret.len();
        }
    }
    masked + &line[done..]
}

/// The value that `text` starts with, and the length of its opening quote.
fn leading_value<'a>(text: &'a str, terminators: &[char]) -> (usize, &'a str) {
    let unescaped = text.trim_start_matches('\\');
    if unescaped.starts_with(['\'', '"']) {
        let (quote, body) = text.split_at(text.len() - unescaped.len() + 1);
        let is_end = |&at: &usize| {
            let after = body[at + quote.len()..].chars().next();
            !body[..at].ends_with('\\') && after.is_none_or(|c| " \t,}])".contains(c))
        };
        let end = body.match_indices(quote).map(|(at, _)| at).find(is_end);
        return (quote.len(), &body[..end.unwrap_or(body.len())]);
    }
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let end = text.find(|c| {
        match (c, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', _) => is_escaped = true,
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('\'' | '"', _) => quote = Some(c),
            ('[' | '{' | '(', _) => depth += 1,
            (']' | '}' | ')', _) if depth > 0 => depth -= 1,
            _ => return depth == 0 && terminators.contains(&c),
        }
        false
    });
    (0, &text[..end.unwrap_or(text.len())])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_secrets_from_their_names_and_places() {
        let secret = "ansible_ssh_pass oreg_auth_password bindPassword clientSecret tls.key \
            client-key-data AWS_SECRET_ACCESS_KEY openshift_master_htpasswd_users \
            openshift_hosted_registry_storage_s3_secretkey openshift_master_session_auth_secrets";
        let harmless = "masterKubeConfig keyFile ansible_ssh_private_key_file key secretName \
            oreg_auth_user openshift_master_htpasswd_file imagePullSecrets bypass tokenConfig";
        for name in secret.split(' ') {
            assert!(is_secret_name(name), "{name}");
        }
        for name in harmless.split(' ') {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn hides_just_the_secret() {
        for (template, secret) in [
            ("oreg_auth_password = §", "two words"),
            ("  bindPassword: \"§\" # old\r\n", r#"a\"b"#),
            ("host ansible_ssh_pass=§ ansible_user=root", "a,b"),
            ("host ansible_ssh_pass=§ ansible_user=root", r"a\ b"),
            ("host ansible_ssh_pass='§' ansible_user=root", "a'\"'\"'b"),
            ("idp=[{'name': 'ldap', 'bindPassword': '§', 'url': 'x'}]", "a, b"),
            (r#"msg: "{\"token\": \"§\", \"a\": 1}""#, "abc"),
            ("{token: §, a: 1}", "abc"),
            ("h openshift_master_htpasswd_users=§ a=1", "{'u': 'x}', 'v': 'y'}"),
            ("proxy=http://user:§@proxy:3128/", "p@ss"),
            ("sent Bearer § to it", "abcdefgh.ijk"),
            ("admin:§", "$apr1$abcdefgh$ijklmnop"),
            ("-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----", "\nMII\n"),
            ("oc login --token § --v 1", "abc"),
            ("password='§", "never closed"),
        ] {
            assert_eq!(line(&template.replace('§', secret)), template.replace('§', MASK));
        }
    }

    #[test]
    fn leaves_harmless_lines_alone() {
        for text in [
            "masterKubeConfig: system:node:a.example.com.kubeconfig",
            "h ansible_ssh_private_key_file=~/.ssh/id openshift_master_manage_htpasswd=false",
            "edits=[{'key': 'kubeletArguments.max-pods', 'value': ['40']}]",
            "url: https://master.example.com:8443/a@b",
            "password:\n",
        ] {
            assert_eq!(line(text), text);
        }
    }

    #[test]
    fn values_keep_their_shape() {
        let with =
            |secret| json!([{"name": "A_TOKEN", "value": secret}, {"secrets": [secret, true]}]);
        assert_eq!(value("env", &with("abc")), with(MASK));
        assert_eq!(value("rhsub_pass", &json!(1234)), MASK);
    }
}
