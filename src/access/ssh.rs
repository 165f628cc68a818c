//! One OpenSSH master connection for each host, opened when first used.

use std::{
    fs::{self, File},
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
    sync::{Arc, LazyLock, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use openssh::Session;
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    runtime::Runtime,
};

use super::{
    ConnectOptions, Machine, Reply, Request,
    machine::traced_round_trip,
    script,
    ssh_failure::{self, SshFailure},
};
use crate::formats::{inventory::Connection, trace};

/// Longer than systemd's start timeout for any OpenShift unit.
const CHANGE_TIMEOUT: Duration = Duration::from_secs(900);
const READ_TIMEOUT: Duration = Duration::from_secs(90);
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// `accept-new` came with OpenSSH 7.6, and RHEL 7 has 7.4.
static SUPPORTS_ACCEPT_NEW: LazyLock<bool> = LazyLock::new(|| {
    let probe =
        trace::output(Command::new("ssh").args(["-o", "StrictHostKeyChecking=accept-new", "-V"]));
    probe.is_ok_and(|output| output.status.success())
});

pub struct SshHost {
    connection: Connection,
    options: ConnectOptions,
    runtime: Arc<Runtime>,
    master: Mutex<Option<ControlMaster>>,
}

struct ControlMaster {
    session: Session,
    _socket_folder: TempDir,
}

impl SshHost {
    pub fn new(connection: Connection, options: ConnectOptions, runtime: Arc<Runtime>) -> Self {
        Self { connection, options, runtime, master: Mutex::default() }
    }

    fn connect(&self) -> Result<ControlMaster> {
        ensure!(
            is_plain_name(&self.connection.address)
                && self.connection.user.as_deref().is_none_or(is_plain_name),
            "its address or user is not a name that can be given to ssh; correct it in the inventory"
        );
        let folder = tempfile::Builder::new()
            .prefix("ocp-fix-")
            .tempdir()
            .context("cannot make a folder for the SSH socket")?;
        let (socket, log) = (folder.path().join("socket"), folder.path().join("log"));
        // setsid detaches ssh from the terminal. Ctrl-C then cannot close the connection that a
        // rollback needs, and a jump host that prompts fails instead of waiting for ever.
        let mut ssh = Command::new("setsid");
        ssh.arg("ssh").env_remove("DISPLAY");
        // The first value of an option wins, so the inventory cannot override these.
        ssh.arg("-S").arg(&socket).args(["-M", "-f", "-N"]);
        for option in self.fixed_options() {
            ssh.args(["-o", &option]);
        }
        ssh.args(connection_arguments(&self.connection))
            .args(&self.connection.ssh_args)
            .args(["--", &self.connection.address])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log)?);
        let mut start = || ssh.status().context("cannot start setsid; install util-linux");
        // Ctrl-C still ends it in the moment before it has left our process group.
        let status = start().and_then(|it| if it.signal().is_some() { start() } else { Ok(it) })?;
        let (session, log) = (Session::resume_mux(socket.into(), None), fs::read(&log)?);
        if !status.success() || ssh_failure::host_key_changed(&log) {
            let _ = self.runtime.block_on(session.close());
            bail!(SshFailure::new(&log, &self.connection));
        }
        Ok(ControlMaster { session, _socket_folder: folder })
    }

    fn fixed_options(&self) -> Vec<String> {
        vec![
            "BatchMode=yes".to_owned(),
            format!("StrictHostKeyChecking={}", self.host_key_policy()),
            format!("ConnectTimeout={}", self.options.connect_timeout_seconds),
            "ServerAliveInterval=5".to_owned(),
            "ServerAliveCountMax=4".to_owned(),
            // So that the connection ends by itself if ocp-fix is killed.
            "ControlPersist=60".to_owned(),
            "LogLevel=ERROR".to_owned(),
        ]
    }

    fn host_key_policy(&self) -> &'static str {
        match self.options.accept_new_host_keys {
            false => "yes",
            true if *SUPPORTS_ACCEPT_NEW => "accept-new",
            // This lets a changed key through with a warning, which `connect` turns into a refusal.
            true => "no",
        }
    }

    async fn run(&self, session: &Session, requests: &[Request]) -> Result<Vec<Reply>> {
        let script = script::compose(requests)?;
        let mut shell = session
            .command("bash")
            .args(["-c", script::shell_command(self.connection.sudo != Some(false))])
            .stdin(openssh::Stdio::piped())
            .stdout(openssh::Stdio::piped())
            .stderr(openssh::Stdio::piped())
            .spawn()
            .await
            .context("the SSH connection was lost")?;
        let (input, stdout, stderr) =
            (shell.stdin().take(), shell.stdout().take(), shell.stderr().take());
        let send = async {
            // If bash does not take the script, its output says why.
            let _ =
                input.context("the SSH connection was lost")?.write_all(script.as_bytes()).await;
            Ok(())
        };
        let ((), stdout, stderr) =
            tokio::try_join!(send, read_bounded(stdout), read_bounded(stderr))?;
        script::replies(&stdout, &stderr, requests.len())
    }
}

impl Machine for SshHost {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        let mut slot = self.master.lock().unwrap_or_else(PoisonError::into_inner);
        let alive =
            slot.take().filter(|master| self.runtime.block_on(master.session.check()).is_ok());
        let place = format!("SSH {}", self.connection.address);
        let connect = || {
            let result = |result: &Result<ControlMaster>| match result {
                Ok(_) => "ok".to_owned(),
                Err(error) => error.downcast_ref().map_or("failed", SshFailure::summary).to_owned(),
            };
            trace::timed(format_args!("{place}: connect"), || self.connect(), result)
        };
        let master = slot.insert(alive.map_or_else(connect, Ok)?);
        let limit =
            if requests.iter().any(Request::takes_lock) { CHANGE_TIMEOUT } else { READ_TIMEOUT };
        traced_round_trip(&place, requests, || {
            let replies = self.runtime.block_on(async {
                tokio::time::timeout(limit, self.run(&master.session, requests)).await
            });
            replies.map_err(|_| {
                anyhow!(
                    "the host did not answer within {} s; check its load and disks",
                    limit.as_secs()
                )
            })?
        })
    }

    fn disconnect(&self) {
        if let Some(master) = self.master.lock().unwrap_or_else(PoisonError::into_inner).take() {
            // A connection that will not close ends by itself after `ControlPersist`.
            let _ = self.runtime.block_on(master.session.close());
        }
    }
}

impl Drop for SshHost {
    fn drop(&mut self) {
        self.disconnect();
    }
}

async fn read_bounded(stream: Option<impl AsyncRead + Unpin>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .context("the SSH connection was lost")?
        .take(MAX_OUTPUT_BYTES)
        .read_to_end(&mut bytes)
        .await?;
    ensure!(
        (bytes.len() as u64) < MAX_OUTPUT_BYTES,
        "the host sent more than {} MiB",
        MAX_OUTPUT_BYTES >> 20
    );
    Ok(bytes)
}

/// ssh pastes these into a `ProxyCommand`, which a shell runs.
fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._-:@".contains(c);
    !name.is_empty() && !name.starts_with('-') && name.chars().all(is_plain)
}

fn connection_arguments(connection: &Connection) -> Vec<String> {
    let options = [
        ("-l", connection.user.clone()),
        ("-p", connection.port.map(|port| port.to_string())),
        ("-i", connection.key_file.as_ref().map(|path| path.display().to_string())),
    ];
    options
        .into_iter()
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
        .flatten()
        .collect()
}

/// What a person types to get a shell on the host. `ssh_args` are left out: they may hold a secret.
pub fn login_command(connection: &Connection) -> String {
    if connection.local {
        return String::new();
    }
    let mut words = vec!["ssh".to_owned()];
    words.extend(connection_arguments(connection));
    if connection.address.starts_with('-') {
        words.push("--".to_owned());
    }
    words.push(connection.address.clone());
    crate::formats::shell::join(words)
}
