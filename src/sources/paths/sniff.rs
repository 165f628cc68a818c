//! Tells from its start what a file is. Text that is nothing else is a log or a paste.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::{
    formats::pattern,
    model::{InputKind, Role},
};

pub const OTHER_CONFIG: &str = "a config file that no check reads";
const KUBECONFIG: &str = "a kubeconfig, which is used only if --kubeconfig names it";
/// As in the log reader: this much of the start has no NUL in a text.
const SNIFFED: usize = 512;

#[derive(Debug, PartialEq)]
pub enum Look {
    Log,
    Inventory,
    Config(Role),
    /// Only the whole of it can tell.
    Document,
    Unread(InputKind, &'static str),
}

/// Whether the text matches. `^` and `$` are the ends of a line.
macro_rules! has {
    ($text:expr, $pattern:expr) => {
        pattern!(concat!("(?mR-u)", $pattern)).is_match($text)
    };
}

/// `is_whole` says that the file ends with `head`.
pub fn look(name: &Path, head: &[u8], is_whole: bool) -> Look {
    let other = |reason| Look::Unread(InputKind::Other, reason);
    if let Some(reason) = binary_format(head) {
        return other(reason);
    }
    let text = encoding_rs::UTF_8.decode(head).0;
    // A log that was truncated while it was being written starts with NULs.
    let text = text.trim_start_matches('\0');
    if text.bytes().take(SNIFFED).any(|byte| byte == 0) || (text.is_empty() && !head.is_empty()) {
        return other("it is not text");
    }
    if is_whole && text.trim().is_empty() {
        return other("it is empty");
    }
    let first = statements(text).next().unwrap_or_default();
    if let Some(secret) = key_or_certificate(first, text) {
        return secret;
    }
    if text.starts_with("#!") {
        return other("a script, which is not run; an inventory script runs only if -i names it");
    }
    if is_ini_inventory(text) {
        return Look::Inventory;
    }
    let is_json = has!(&first[..first.floor_char_boundary(80)], r#"^(\{|\[\s*\{|\[$)\s*("|$)"#);
    let is_yaml = has!(first, r#"^["']?[a-zA-Z_][\w.-]*["']?\s*:(\s|$)"#);
    if let Some(look) = (is_json || is_yaml).then(|| structured(text, is_json)).flatten() {
        return look;
    }
    if is_whole && !mentions_failure(text) && !is_paste(text) && is_settings(name, text) {
        return Look::Unread(InputKind::OtherConfig, OTHER_CONFIG);
    }
    Look::Log
}

fn binary_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] | [b'G', b'I', b'F', b'8', ..] => {
            Some("an image; if it shows an error, ask for the text")
        }
        [b'%', b'P', b'D', b'F', ..] => Some("a PDF; if it shows an error, ask for the text"),
        _ if head.starts_with(b"LPKSHHRH") => {
            Some("a binary journal; pass the output of `journalctl --file`")
        }
        _ => None,
    }
}

/// The lines that are neither blank nor comments, trimmed.
fn statements(text: &str) -> impl Iterator<Item = &str> + Clone {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| !(line.is_empty() || line.starts_with(['#', ';']) || *line == "---"))
}

fn key_or_certificate(first: &str, text: &str) -> Option<Look> {
    let is_pem = has!(first, r"^(-----BEGIN |Bag Attributes|Certificate:$|PuTTY-User-Key-File)");
    if is_pem && has!(text, r"PRIVATE KEY( BLOCK)?-----|^PuTTY-User-Key-File") {
        Some(Look::Unread(InputKind::PrivateKey, "a private key, which is never used"))
    } else if is_pem && !is_paste(text) && !mentions_failure(text) {
        Some(Look::Unread(InputKind::Other, "a certificate or a request, which no check reads"))
    } else {
        let reason = "it is encrypted with ansible-vault";
        first.starts_with("$ANSIBLE_VAULT").then_some(Look::Unread(InputKind::OtherConfig, reason))
    }
}

fn structured(text: &str, is_json: bool) -> Option<Look> {
    let other_config = |reason| Some(Look::Unread(InputKind::OtherConfig, reason));
    if is_json && has_several_values(text) || is_paste(text) {
        None
    } else if has!(text, r#"^\s*"?clusters"?\s*:"#) && has!(text, r#"^\s*"?(users|contexts)"?\s*:"#)
        || is_json && has!(text, r#""kind"\s*:\s*"Config""#) && text.contains("\"clusters\"")
    {
        Some(Look::Unread(InputKind::Kubeconfig, KUBECONFIG))
    } else if has!(text, r#"^["']?kind["']?\s*:\s*["']?MasterConfig\b|^kubernetesMasterConfig:"#) {
        Some(Look::Config(Role::Master))
    } else if has!(text, r#"^["']?kind["']?\s*:\s*["']?NodeConfig\b|^masterKubeConfig:"#) {
        Some(Look::Config(Role::Node))
    } else if has!(text, r"^baseDomain:") {
        other_config("an install-config.yaml, which no check reads")
    } else if is_json && has!(text, r#"\A\s*\{\s*"(auths|ignition|\*\w+\.\w+)"\s*:"#) {
        other_config(OTHER_CONFIG)
    } else if has!(text, r#"^["']?(all|OSEv3|masters|nodes|etcd)["']?\s*:"#)
        && has!(text, r#"^\s+["']?(hosts|children|vars)["']?\s*:"#)
    {
        Some(Look::Inventory)
    } else {
        (is_json || has!(text, r#"^["']?(apiVersion|kind)["']?\s*:"#)).then_some(Look::Document)
    }
}

/// As in a log of JSON lines, which may be too large to hold.
fn has_several_values(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next().is_some_and(|first| first.is_ok()) && values.next().is_some()
}

/// A few stray lines are the inventory's own syntax errors. Many are a ticket around it.
fn is_ini_inventory(text: &str) -> bool {
    let has_group = has!(
        text,
        r"^\s*\[([\w.-]+:(children|vars)|OSEv3|(new_)?(masters|nodes|etcd|workers)|lb|nfs|glusterfs\w*)\]"
    );
    let is_prose = |line: &&str| {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        !line.starts_with(['{', '[', '\'', '"'])
            && words.by_ref().take(3).filter(|word| !word.contains('=')).count() == 3
    };
    let lines = statements(text);
    let mut preamble = lines.clone().take_while(|line| !line.starts_with('['));
    has_group
        && !is_paste(text)
        && !preamble.any(|line| is_prose(&line) || line.ends_with(':'))
        && lines.clone().filter(is_prose).count() * 5 <= lines.count()
}

/// Whether it has a Markdown fence, a shell prompt or Ansible's output.
pub fn is_paste(text: &str) -> bool {
    has!(
        text,
        r"^(```|~~~|\$ \w|> |\[?[\w.-]+@[\w.-]+[ :][[:print:]]*[#$] |(TASK|PLAY) \[|fatal: )"
    )
}

pub fn mentions_failure(text: &str) -> bool {
    statements(text).any(|line| {
        has!(
            line,
            r"(?i)\b(errors?|failed\w*|failures?|fatal|panic|unable|cannot|denied|refused|degraded|unhealthy|backoff|timed out|msg|message)\b"
        )
    })
}

/// Some formats have no mark of their own, so here the name counts too.
fn is_settings(name: &Path, text: &str) -> bool {
    let is_setting = |line| has!(line, r"^(\[[\w. -]+\]$|(export )?[\w.-]+\s*=)");
    let is_yaml = |line| has!(line, r"^(- |[a-z_][\w./-]*:(\s|$))");
    let lines = statements(text);
    let has_several = lines.clone().nth(1).is_some();
    has!(&name.to_string_lossy(), r"\.(ya?ml|conf|cfg|toml|repo|service|j2|tf|tfvars)\z")
        || has_several && !has!(text, r"\b(level|time|ts)=") && lines.clone().all(is_setting)
        || has_several && !has!(text, r"\b(status|conditions):") && lines.clone().all(is_yaml)
}

/// The endings that editors, RPM and Ansible's `backup: yes` give an old copy.
pub fn is_backup(name: &Path) -> bool {
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    has!(&name, r"(?i)(~|[._-](bak|bkp|backup|old|orig|rpmsave|rpmnew)([._-]?\d[\d._-]*)?)\z")
}
