//! What ssh's error messages mean, and what to do about them.

use super::{script::one_line, ssh::login_command};
use crate::formats::inventory::Connection;

const KEY_CHANGED: &str = "REMOTE HOST IDENTIFICATION HAS CHANGED";

const ADVICE: [(&str, &str); 9] = [
    ("failed to execute ssh", "there is no ssh here; install the OpenSSH client"),
    (
        KEY_CHANGED,
        "its SSH host key has changed; if it was reinstalled, remove the old key with `ssh-keygen -R`",
    ),
    (
        "Host key verification failed",
        "its SSH host key is unknown; verify it by logging in once, or pass --accept-new-host-keys",
    ),
    (
        "Connection refused",
        "the SSH connection was refused; check that sshd runs there, and the port",
    ),
    (
        "timed out",
        "the SSH connection timed out; check the network and firewall, or raise --connect-timeout",
    ),
    ("No route to host", "there is no route to it; check that it is up, and the network"),
    ("Network is unreachable", "there is no route to it; check the network or VPN"),
    (
        "Could not resolve hostname",
        "its name does not resolve; correct DNS, or set ansible_host in the inventory",
    ),
    (
        "Permission denied",
        "SSH refused the login; check --ssh-user and --ssh-key, and load a key with a passphrase into ssh-agent",
    ),
];

pub fn host_key_changed(log: &[u8]) -> bool {
    String::from_utf8_lossy(log).contains(KEY_CHANGED)
}

#[derive(Debug, thiserror::Error)]
pub enum SshFailure {
    #[error("{0}")]
    Known(&'static str),
    #[error("SSH failed ({log}); try `{command}`")]
    Other { log: String, command: String },
}

impl SshFailure {
    pub fn new(log: &[u8], connection: &Connection) -> Self {
        let text = String::from_utf8_lossy(log);
        match ADVICE.iter().find(|(message, _)| text.contains(message)) {
            Some((_, advice)) => Self::Known(advice),
            None => Self::Other { log: one_line(log), command: login_command(connection) },
        }
    }

    /// Without ssh's own words, which may quote `ssh_args`.
    pub fn summary(&self) -> &'static str {
        match self {
            Self::Known(advice) => advice,
            Self::Other { .. } => "failed",
        }
    }
}
