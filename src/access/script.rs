//! Turns requests into a script for `bash -s`, and its output into replies.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

use super::{Digest, Reply, Request};
use crate::{formats::pki::KeyKind, model::EtcdAccess};

const LIBRARY: &str = include_str!("host.sh");
/// Bash itself reads a pipe with one system call for each byte.
const READ_THE_REST: &str = r#"eval "$(cat)""#;
/// Separates the replies from whatever a login script prints first.
const START: &str = "ocp-fix-replies";
const ABSENT: &[u8] = b"44";

/// The command that reads the script. Data travels on standard input, so no process list shows it.
pub fn shell_command(escalate: bool) -> &'static str {
    if escalate { "[ $EUID = 0 ] && exec bash -s; exec sudo -n bash -s" } else { "exec bash -s" }
}

pub fn compose(requests: &[Request]) -> Result<String> {
    // Bash parses a whole group before it runs any of it, so a truncated script does nothing.
    let mut script = format!("{READ_THE_REST}\n{{\n{LIBRARY}printf '\\0{START}\\0'\n");
    for request in requests {
        let words = words(request);
        let line = shlex::try_join(words.iter().map(String::as_str))
            .context("a name contains a NUL byte")?;
        writeln!(script, "answer {line}")?;
    }
    script.push_str("} </dev/null\n");
    Ok(script)
}

fn words(request: &Request) -> Vec<String> {
    let call = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
    match request {
        Request::File(path) => call(&["read_file", path]),
        Request::Exists(path) => call(&["exists", path]),
        Request::List(pattern) => call(&["list", pattern]),
        Request::Files(pattern) => call(&["read_files", pattern]),
        Request::Probe(probe) => probe.words(),
        Request::Modified(path) => call(&["modified", path]),
        Request::Clock => call(&["clock"]),
        Request::Hostname => call(&["host_name"]),
        Request::OpenshiftVersion => call(&["openshift_version"]),
        Request::Units(names) => [&call(&["units"]), &names[..]].concat(),
        Request::PublicKey(path) => call(&["public_key", path]),
        Request::Sign { key, message } => call(&["sign", key, &BASE64_STANDARD.encode(message)]),
        Request::HttpsGet { address, path } => call(&["https_get", address, path]),
        Request::Resolve(name) => call(&["resolve", name]),
        Request::Connect { address, port } => call(&["connect", address, &port.to_string()]),
        Request::WaitForLock { state } => call(&["wait_for_lock", state]),
        Request::Replace { state, path, before, backup, time_of, mode, content } => call(&[
            "replace_file",
            state,
            path,
            before.as_ref().map_or("", |digest| &digest.0),
            &Digest::of(content).0,
            backup.as_deref().unwrap_or_default(),
            &format!("{mode:o}"),
            &BASE64_STANDARD.encode(content),
            time_of.as_deref().unwrap_or_default(),
        ]),
        Request::Remove { state, path, before } => call(&["remove_file", state, path, &before.0]),
        Request::Rename { state, from, to } => call(&["rename_path", state, from, to]),
        Request::SetFirewallRule { state, port, is_open } => call(&[
            "set_firewall_rule",
            state,
            if *is_open { "-I" } else { "-D" },
            &port.to_string(),
        ]),
        Request::NewKey { state, path, kind: KeyKind::Rsa { bits } } => {
            call(&["new_key", state, path, "genrsa", &bits.to_string()])
        }
        Request::NewKey { state, path, kind: KeyKind::Ecdsa } => {
            call(&["new_key", state, path, "ecparam", "-name", "prime256v1", "-genkey", "-noout"])
        }
        Request::BackUpEtcd { state, data_dir, to, access } => {
            let access = access.iter().flat_map(EtcdAccess::etcdctl_options);
            call(&["back_up_etcd", state, data_dir, to]).into_iter().chain(access).collect()
        }
        Request::UpdateTrust { state } => call(&["update_trust", state]),
        Request::RestartUnit { state, unit, waits: true } => call(&["restart_unit", state, unit]),
        Request::RestartUnit { state, unit, waits: false } => {
            call(&["restart_unit", state, unit, "--no-block"])
        }
        Request::ReloadUnit { state, unit } => call(&["reload_unit", state, unit]),
        Request::RestartStaticPod { state, component } => {
            call(&["restart_static_pod", state, component])
        }
    }
}

/// The command's name, and the path or name that it works on. Never the content that it carries.
pub fn summary(request: &Request) -> String {
    let words = words(request);
    match request {
        Request::Sign { key: subject, .. }
        | Request::Replace { path: subject, .. }
        | Request::Remove { path: subject, .. }
        | Request::Rename { from: subject, .. }
        | Request::RestartUnit { unit: subject, .. }
        | Request::ReloadUnit { unit: subject, .. }
        | Request::RestartStaticPod { component: subject, .. } => format!("{} {subject}", words[0]),
        // No `_`: whoever adds a request decides whether its arguments may be shown.
        Request::File(_)
        | Request::Exists(_)
        | Request::List(_)
        | Request::Files(_)
        | Request::Probe(_)
        | Request::Modified(_)
        | Request::Clock
        | Request::Hostname
        | Request::OpenshiftVersion
        | Request::Units(_)
        | Request::PublicKey(_)
        | Request::HttpsGet { .. }
        | Request::Resolve(_)
        | Request::Connect { .. }
        | Request::WaitForLock { .. }
        | Request::NewKey { .. }
        | Request::BackUpEtcd { .. }
        | Request::UpdateTrust { .. }
        | Request::SetFirewallRule { .. } => words.join(" "),
    }
}

pub fn replies(stdout: &[u8], stderr: &[u8], expected: usize) -> Result<Vec<Reply>> {
    let fields =
        stdout.split(|byte| *byte == 0).skip_while(|field| *field != START.as_bytes()).skip(1);
    let replies: Vec<_> = fields.tuples().map(|(output, status)| reply(output, status)).collect();
    if replies.len() == expected && stdout.ends_with(&[0]) {
        return Ok(replies);
    }
    let message = one_line(stderr);
    if message.contains("password is required") {
        bail!(
            "sudo wants a password; allow this user NOPASSWD sudo, or log in as root (--ssh-user, ansible_user)"
        );
    } else if message.contains("must have a tty") {
        bail!(
            "sudo wants a terminal; remove `Defaults requiretty` from sudoers, or log in as root"
        );
    } else if message.is_empty() {
        bail!("the connection ended before the host had answered; check the network and try again");
    }
    bail!("bash did not run there ({message}); check that this user can run `sudo -n bash`")
}

fn reply(output: &[u8], status: &[u8]) -> Reply {
    match status {
        b"0" => Reply::Output(output.to_vec()),
        ABSENT => Reply::Absent,
        _ if output.is_empty() => Reply::Failed(format!("exit status {}", one_line(status))),
        _ => Reply::Failed(one_line(output)),
    }
}

pub fn one_line(output: &[u8]) -> String {
    let text = crate::formats::mask::line(&String::from_utf8_lossy(output));
    text.split_whitespace().join(" ").chars().take(400).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_is_cut_off_runs_nothing() {
        let script = compose(&[Request::Hostname, Request::Clock]).unwrap();
        let run = |script: &str| {
            let mut bash = assert_cmd::Command::new("bash");
            bash.args(["-c", shell_command(false)]).write_stdin(script).output().unwrap().stdout
        };
        assert_eq!(replies(&run(&script), b"", 2).unwrap().len(), 2);
        for end in [1, READ_THE_REST.len(), script.find("answer clock").unwrap()] {
            assert_eq!(run(&script[..end]), b"");
        }
    }
}
