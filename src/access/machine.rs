//! Every request that ocp-fix can make of a host.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::Probe;
use crate::{
    formats::{pki::KeyKind, trace},
    model::EtcdAccess,
};

/// The SHA-256 of a file's content.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub String);

impl Digest {
    pub fn of(content: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(content)))
    }
}

/// In the requests that change something, `state` is ocp-fix's own folder on that host.
/// There is no `Debug`, since content may be a key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Request {
    File(String),
    Exists(String),
    /// The paths that match a shell pattern, a line each.
    List(String),
    /// The small files that match a shell pattern: for each, U+001E, its path on a line, and its text.
    Files(String),
    Probe(Probe),
    /// Seconds since the epoch, as for `Clock`.
    Modified(String),
    Clock,
    Hostname,
    OpenshiftVersion,
    Units(Vec<String>),
    /// The public key of a private key file. The private key does not leave the host.
    PublicKey(String),
    /// The RSA SHA-256 signature of `message`, in base64.
    Sign {
        key: String,
        message: Vec<u8>,
    },
    /// The raw response to an anonymous GET, made from the host itself.
    HttpsGet {
        address: String,
        path: String,
    },
    /// The output of `getent ahosts`.
    Resolve(String),
    /// `open`, or why a TCP connection from the host failed.
    Connect {
        address: String,
        port: u16,
    },
    /// Waits until no earlier change holds the host's lock.
    WaitForLock {
        state: String,
    },
    /// Atomic, and only if the file still has the digest `before`. `mode` is for a new file.
    /// A backup keeps the file's time. With `time_of`, the new file gets the time of that one.
    Replace {
        state: String,
        path: String,
        before: Option<Digest>,
        backup: Option<String>,
        time_of: Option<String>,
        mode: u32,
        content: Vec<u8>,
    },
    Remove {
        state: String,
        path: String,
        before: Digest,
    },
    Rename {
        state: String,
        from: String,
        to: String,
    },
    /// Inserts or deletes the rule that [`Probe::FirewallRule`] looks for.
    SetFirewallRule {
        state: String,
        port: u16,
        is_open: bool,
    },
    /// Makes a private key at `path`, unless one is there. The reply is that key.
    NewKey {
        state: String,
        path: String,
        kind: KeyKind,
    },
    /// Copies etcd's data to the folder `to`, unless that exists. With `access`, also takes a snapshot.
    BackUpEtcd {
        state: String,
        data_dir: String,
        to: String,
        access: Option<EtcdAccess>,
    },
    /// Builds the system's trust store again from its anchors.
    UpdateTrust {
        state: String,
    },
    RestartUnit {
        state: String,
        unit: String,
        /// Whether to wait until the unit has started.
        waits: bool,
    },
    ReloadUnit {
        state: String,
        unit: String,
    },
    RestartStaticPod {
        state: String,
        component: String,
    },
}

impl Request {
    /// Whether it takes the host's lock, and so may wait for a slow restart.
    pub fn takes_lock(&self) -> bool {
        matches!(
            self,
            Self::WaitForLock { .. }
                | Self::Replace { .. }
                | Self::Remove { .. }
                | Self::Rename { .. }
                | Self::SetFirewallRule { .. }
                | Self::NewKey { .. }
                | Self::BackUpEtcd { .. }
                | Self::UpdateTrust { .. }
                | Self::RestartUnit { .. }
                | Self::ReloadUnit { .. }
                | Self::RestartStaticPod { .. }
        )
    }
}

#[derive(Clone)]
pub enum Reply {
    Output(Vec<u8>),
    Absent,
    Failed(String),
    /// From a record of a host, such as a sosreport, that does not have the answer.
    NotCollected,
}

impl Reply {
    pub fn optional(self) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Output(output) => Ok(Some(output)),
            Self::Absent => Ok(None),
            Self::Failed(message) => bail!(message),
            Self::NotCollected => bail!("it was not collected"),
        }
    }

    pub fn output(self) -> Result<Vec<u8>> {
        self.optional()?.context("it does not exist")
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output()?).into_owned())
    }
}

pub trait Machine: Send + Sync {
    /// One reply for each request, in one round trip. An error means that the host was not reached.
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>>;

    /// Closes the connection. A later call opens another.
    fn disconnect(&self) {}
}

/// Makes one round trip to `place`, and logs it for `-v`.
pub(super) fn traced_round_trip(
    place: &str,
    requests: &[Request],
    round_trip: impl FnOnce() -> Result<Vec<Reply>>,
) -> Result<Vec<Reply>> {
    let work = || {
        for request in requests {
            tracing::debug!("{place}:   {}", super::script::summary(request));
        }
        round_trip()
    };
    // What a host printed is left out, since it may quote a file.
    let result = |replies: &Result<Vec<Reply>>| match replies {
        Ok(replies) => {
            let failed = replies.iter().filter(|reply| matches!(reply, Reply::Failed(_))).count();
            format!("{} answered, {failed} failed", replies.len() - failed)
        }
        Err(_) => "no answer".to_owned(),
    };
    trace::timed(format_args!("{place}: round trip"), work, result)
}

impl dyn Machine + '_ {
    pub fn ask<const N: usize>(&self, requests: [Request; N]) -> Result<[Reply; N]> {
        self.call(&requests)?.try_into().ok().context("the host did not answer every request")
    }

    pub fn ask_one(&self, request: Request) -> Result<Reply> {
        let [reply] = self.ask([request])?;
        Ok(reply)
    }
}
