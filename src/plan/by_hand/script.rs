//! Shell text. Data enters only through quoted assignments and words, each on one line.

use itertools::Itertools;

use crate::{formats::shell, model::Facts};

const BASH: &str = "bash -euo pipefail";
const SUDO_UNLESS_ROOT: &str = "$([ $EUID = 0 ] || echo sudo -n)";
const STOP: &str = r#"stop() { echo "STOP: $*" >&2; exit 1; }"#;

/// Where a script runs.
pub enum Shell {
    Bastion,
    /// The command prefix that runs `bash` as root on a host.
    Host(String),
}

impl Shell {
    pub fn as_root_on(name: &str, facts: &Facts) -> Self {
        let host = facts.host(name);
        if host.is_some_and(|host| host.was_read() && host.login.is_empty()) {
            return Self::Host(SUDO_UNLESS_ROOT.to_owned());
        }
        let login = host.and_then(|host| plain_login(&host.login));
        let login = login.unwrap_or_else(|| ["ssh", "--", name].map(str::to_owned).into());
        let user = login.iter().skip_while(|word| *word != "-l").nth(1);
        let sudo = match user.map(String::as_str) {
            Some("root") => String::new(),
            Some(_) => " sudo -n".to_owned(),
            None => format!(" '{SUDO_UNLESS_ROOT}'"),
        };
        Self::Host(shell::join(&login) + &sudo)
    }

    /// The command that reads a script from its standard input.
    pub fn command(&self) -> String {
        match self {
            Self::Bastion => BASH.to_owned(),
            Self::Host(prefix) => format!("{prefix} {BASH}"),
        }
    }
}

/// A snapshot is not trusted, so a login is used only if it has the form that ocp-fix writes.
fn plain_login(login: &str) -> Option<Vec<String>> {
    let words = shlex::split(login)?;
    let borrowed = words.iter().map(String::as_str).collect_vec();
    let options = match borrowed[..] {
        ["ssh", ref options @ .., "--", _] => options,
        ["ssh", ref options @ .., address] if !address.starts_with('-') => options,
        _ => return None,
    };
    let is_plain = |option: &[&str]| matches!(option, ["-l" | "-p" | "-i", _]);
    options.chunks(2).all(is_plain).then_some(words)
}

#[derive(Clone)]
pub struct Script(String);

impl Script {
    pub fn new() -> Self {
        Self(String::new())
    }

    pub fn set(self, name: &str, value: &str) -> Self {
        self.then(&format!("{name}={}", shell::quote(value)))
    }

    pub fn set_list(self, name: &str, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.then(&format!("{name}=({})", shell::join(values)))
    }

    /// `code` is ours, never a cluster's. It may call `stop "why"`.
    pub fn then(mut self, code: &str) -> Self {
        self.0.extend([code.trim_matches('\n'), "\n"]);
        self
    }

    /// One command to paste. A failure ends the script, and leaves the person's shell alone.
    pub fn on(&self, shell: &Shell) -> String {
        self.fed_to(&shell.command(), "EOF")
    }

    /// As a part of a script on the bastion.
    pub fn nested_in(&self, command: &str) -> String {
        self.fed_to(command, "HOST")
    }

    /// The same, for a line that has its `<<'HOST'` in the middle.
    pub fn after_line(&self, line: &str) -> String {
        format!("{line}\n{}HOST\n", self.body())
    }

    fn fed_to(&self, command: &str, delimiter: &str) -> String {
        format!("{command} <<'{delimiter}'\n{}{delimiter}\n", self.body())
    }

    fn body(&self) -> String {
        let stop = if self.0.contains("stop \"") { &format!("{STOP}\n") } else { "" };
        format!("{stop}{}", self.0)
    }
}
