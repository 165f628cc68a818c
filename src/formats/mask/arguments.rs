//! Decides, word by word, what of a command is known to be harmless.

use super::{MASK, is_secret_name, vocabulary::*};

/// Absolute paths are shown only below these, since base64 can start with a slash too.
const ROOTS: [&str; 13] = [
    "/etc/", "/var/", "/usr/", "/bin/", "/sbin/", "/opt/", "/srv/", "/tmp/", "/run/", "/dev/",
    "/root/", "/home/", "./",
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Next {
    #[default]
    Program,
    Argument,
    HarmlessValue,
    UnknownValue,
    /// Hidden even if it looks like a flag.
    Secret,
}

#[derive(Default)]
pub struct Arguments {
    next: Next,
    /// The program is one of [`NAMING_PROGRAMS`].
    is_naming: bool,
    /// Its `-u` names a unit, and not a user with a password.
    is_journalctl: bool,
    /// How many more plain names may be shown.
    names: usize,
}

impl Arguments {
    /// Whether the next word may be the secret value of a flag.
    pub fn awaits_value(&self) -> bool {
        matches!(self.next, Next::UnknownValue | Next::Secret)
    }

    /// The next line of a script may be a new command, but also the body of a here-document.
    pub fn end_line(&mut self) {
        self.names = 0;
    }

    /// How many bytes at the start of the command's next word may be shown.
    pub fn shown(&mut self, word: &str) -> usize {
        let expected = std::mem::replace(&mut self.next, Next::Argument);
        let shown = match (expected, word) {
            // Mail quoting, the dashes of a YAML list, and continued lines.
            (_, ">" | ">>" | "-" | "\\") => {
                self.next = expected;
                word.len()
            }
            (_, "|" | "||" | "&&" | ";" | "--") => {
                *self = Self::default();
                word.len()
            }
            (_, "<<<") => {
                self.next = Next::Secret;
                word.len()
            }
            (Next::Secret, _) => 0,
            _ if word.starts_with('-') => return self.flag(word),
            (Next::Program, _) => self.program(word),
            (Next::HarmlessValue, _) => all_if(is_plain_value(word), word),
            (Next::UnknownValue, _) => all_if(is_path(word) || is_url(word), word),
            (Next::Argument, _) => self.argument(word),
        };
        // A secret with blanks may have lost its quotes, so the next name could be the rest of it.
        if shown < word.len() {
            self.names = 0;
        }
        shown
    }

    fn program(&mut self, word: &str) -> usize {
        if word.contains('=') {
            self.next = Next::Program;
            return name_of_assignment(word);
        }
        self.is_naming = NAMING_PROGRAMS.has(base_name(word));
        self.is_journalctl = base_name(word) == "journalctl";
        self.names = if self.is_naming { usize::MAX } else { 0 };
        all_if(is_program(word), word)
    }

    fn argument(&mut self, word: &str) -> usize {
        if SUBCOMMANDS.has(word) {
            if ONE_NAME_SUBCOMMANDS.has(word) {
                self.names = self.names.min(1);
            }
            return word.len();
        }
        // After `sudo` or `docker run IMAGE`. In `systemctl restart docker` it is only a name.
        if is_known_program(base_name(word)) && is_program(word) {
            return self.program(word);
        }
        let is_name = is_name(word) && (self.names > 0 || self.is_naming && is_host(word));
        self.names = self.names.saturating_sub(1);
        let is_shown = is_name || is_path(word) || is_url(word) || is_shell_syntax(word);
        if is_shown { word.len() } else { name_of_assignment(word) }
    }

    fn flag(&mut self, word: &str) -> usize {
        let (name, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let is_harmless = HARMLESS_FLAGS.has(name)
            || self.is_naming && HARMLESS_LETTERS.has(name)
            || self.is_journalctl && matches!(name, "-u" | "-fu" | "-xeu");
        let is_switch = SWITCHES.has(name) || self.is_naming && SWITCH_LETTERS.has(name);
        if !is_harmless && !is_switch && !is_flag_name(name) {
            // `-pVALUE`
            self.names = 0;
            return word.ceil_char_boundary(2);
        }
        match value {
            Some(value) if is_harmless && is_plain_value(value) => word.len(),
            Some("true" | "false") => word.len(),
            Some(_) => {
                self.names = 0;
                name.len() + 1
            }
            None => {
                self.next = match name {
                    _ if is_switch => Next::Argument,
                    _ if is_harmless => Next::HarmlessValue,
                    "-p" | "-w" | "-P" => Next::Secret,
                    _ if is_secret_name(name) => Next::Secret,
                    _ => Next::UnknownValue,
                };
                word.len()
            }
        }
    }
}

fn all_if(is_harmless: bool, word: &str) -> usize {
    if is_harmless { word.len() } else { 0 }
}

fn consists_of(word: &str, others: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn has_no_capitals(word: &str) -> bool {
    !word.contains(|c: char| c.is_ascii_uppercase())
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_known_program(name: &str) -> bool {
    NAMING_PROGRAMS.has(name) || OTHER_PROGRAMS.has(name)
}

pub fn is_program(word: &str) -> bool {
    let name = base_name(word);
    consists_of(word, "/._-") && name.starts_with(char::is_alphabetic) && has_no_capitals(name)
}

/// `--name`, or a few letters as in `-rf`. More could be a letter with its value.
fn is_flag_name(name: &str) -> bool {
    match name.strip_prefix("--") {
        Some(long) => consists_of(long, "-_.") && has_no_capitals(long),
        None => {
            let but_last = name.get(..name.len() - 1).unwrap_or(name);
            name.len() <= 5 && consists_of(&name[1..], "") && !but_last.contains(['p', 'w', 'P'])
        }
    }
}

/// The length of `NAME=`, or 0. Base64 can end in `=`, so a value must follow.
fn name_of_assignment(word: &str) -> usize {
    let is_assignment = |(name, value): &(&str, &str)| {
        let is_of_one_case = has_no_capitals(name) || *name == name.to_ascii_uppercase();
        is_of_one_case
            && name.chars().all(|c| c.is_ascii_alphabetic() || "_.-".contains(c))
            && !value.trim_start_matches('=').is_empty()
    };
    word.split_once('=').filter(is_assignment).map_or(0, |(name, _)| name.len() + 1)
}

/// An object, a package, a host or an image. `user:password` is none.
fn is_name(word: &str) -> bool {
    let first = word.split('/').next().unwrap_or(word);
    let is_address = |(host, port): (&str, &str)| host.contains('.') && port.parse::<u16>().is_ok();
    consists_of(word, "/._-,:@")
        && has_no_capitals(word)
        && first.split_once(':').is_none_or(is_address)
}

fn is_host(word: &str) -> bool {
    word.split('/').next().is_some_and(|host| host.contains('.'))
}

fn is_path(word: &str) -> bool {
    ROOTS.iter().any(|root| word.starts_with(root)) && consists_of(word, "/._-")
}

/// Without a query, and with its password already hidden.
fn is_url(word: &str) -> bool {
    word.split_once("://").is_some_and(|(scheme, rest)| {
        ["http", "https", "docker", "ldap", "ldaps", "tcp", "unix"].contains(&scheme)
            && consists_of(rest, if rest.contains(MASK) { "/._-:@*" } else { "/._-:@[]" })
    })
}

pub fn is_plain_value(word: &str) -> bool {
    is_name(word) || is_path(word) || is_url(word)
}

/// A redirection, or a variable such as `$OPTIONS`.
fn is_shell_syntax(word: &str) -> bool {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    matches!(word, "<" | "2>&1" | ">/dev/null" | "2>/dev/null")
        || word.strip_prefix('$').is_some_and(is_variable)
}
