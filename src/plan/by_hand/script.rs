//! The shell script of a runbook. Data enters only as quoted arguments of its functions.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::{formats::shell, model::Facts};

const BASH: &str = "bash -euo pipefail";
const SUDO_UNLESS_ROOT: &str = "$([ $EUID = 0 ] || echo sudo -n)";

/// One or more shell functions. The last is the one that a step calls.
///
/// They may call `stop WHY`, and keep files at `$backup`, a path that is the step's own. They have no
/// here-document, because bash 4.2 prints those wrongly when it sends a function to a host.
pub struct Function {
    pub text: &'static str,
    pub uses: &'static [&'static Function],
}

impl Function {
    pub const fn new(text: &'static str) -> Self {
        Self { text, uses: &[] }
    }

    pub const fn using(self, uses: &'static [&'static Self]) -> Self {
        Self { uses, ..self }
    }

    fn name(&self) -> &'static str {
        let mut names = self.text.lines().filter_map(|line| Some(line.split_once("() {")?.0));
        names.next_back().unwrap_or_default()
    }
}

/// `step` skips what is done, so a block can be pasted again after a failure. `back` reverses a step
/// only if it was done. `again` repeats the restart N only if the change K before it was done.
const FRAME: &str = r#"
stop() { echo "STOP: $*" >&2; exit 1; }
run() { number=$1; echo "Step $1: ${*:2:3}"; (backup=$state/$1; "${@:2}") </dev/null; }
step() {
  (($1 == 0)) || [[ -e $state/0.done ]] || stop "the set-up has not passed"
  [[ -e $state/$1.done ]] || { run "$@"; touch "$state/$1.done"; }
}
again() { [[ ! -e $state/$2.done || -e $state/$1.undone ]] || { run "$1" "${@:3}"; touch "$state/$1.undone"; }; }
back() { again "$1" "$@"; }
forget() { for n in $(seq "$1" "$2"); do rm -f "$state/$n".{done,undone}; done; }
"#;

// The arguments travel on standard input, so that no process list shows them.
const ON: &str = r#"
on() { { declare -f; echo "backup=/var/lib/ocp-fix/by-hand/$id/$number; $(printf '%q ' "${@:2}") </dev/null"; } | shell_on "$1"; }
"#;

const MAIN: &str = r#"
state=${XDG_STATE_HOME:-$HOME/.local/state}/ocp-fix/by-hand/$id number=0; (umask 077 && mkdir -p "$state")
trap '(($? == 0)) || echo "STOP: step $number has failed" >&2' EXIT
eval "$(cat)"
"#;

/// The functions and the logins that the steps so far need.
#[derive(Default)]
pub struct Script {
    functions: IndexMap<&'static str, &'static str>,
    /// By host, the command that starts a root shell there.
    shells: IndexMap<String, String>,
}

impl Script {
    /// The words that call the function.
    pub fn call(&mut self, function: &Function, arguments: &[&str]) -> String {
        self.define(function);
        shell::join([function.name()].iter().chain(arguments))
    }

    pub fn define(&mut self, function: &Function) {
        function.uses.iter().for_each(|used| self.define(used));
        self.functions.insert(function.name(), function.text.trim_matches('\n'));
    }

    pub fn add_host(&mut self, name: &str, facts: &Facts) {
        self.shells.entry(name.to_owned()).or_insert_with(|| root_shell_on(name, facts));
    }

    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.shells.keys().map(String::as_str)
    }

    pub fn uses_oc(&self) -> bool {
        self.functions.values().any(|text| text.contains("oc get") || text.contains("oc delete"))
    }

    /// It runs the steps that it reads from standard input.
    pub fn text(&self, id: &str) -> String {
        let shells = self
            .shells
            .iter()
            .map(|(host, shell)| format!("  {}) {shell} ;;\n", shell::quote(host)));
        let on = format!(
            "{}\nshell_on() {{ case $1 in\n{}esac; }}",
            ON.trim(),
            shells.collect::<String>()
        );
        let start = [&format!("set -euo pipefail; id={id}"), FRAME.trim()];
        let on = (!self.shells.is_empty()).then_some(on.as_str());
        start
            .into_iter()
            .chain(on)
            .chain(self.functions.values().copied())
            .chain([MAIN.trim()])
            .join("\n")
    }
}

/// The command that reads a script from its standard input, and runs it as root on the host.
pub fn root_shell_on(name: &str, facts: &Facts) -> String {
    let host = facts.host(name);
    if host.is_some_and(|host| host.was_read() && host.login.is_empty()) {
        return format!("{SUDO_UNLESS_ROOT} {BASH}");
    }
    let login = host.and_then(|host| plain_login(&host.login));
    let login = login.unwrap_or_else(|| ["ssh", "--", name].map(str::to_owned).into());
    let user = login.iter().skip_while(|word| *word != "-l").nth(1);
    let sudo = match user.map(String::as_str) {
        Some("root") => String::new(),
        Some(_) => " sudo -n".to_owned(),
        None => format!(" '{SUDO_UNLESS_ROOT}'"),
    };
    format!("{}{sudo} {BASH}", shell::join(&login))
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
