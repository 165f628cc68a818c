//! What the tests of the binary share. Each test program uses a part of it.
#![allow(dead_code, clippy::unwrap_used)]

use std::{
    fs,
    path::PathBuf,
    process::Output,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ocp-fix");

/// A finished command.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream, however the lines were wrapped.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.unwrapped().contains(words),
            "no {words:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(
            !self.unwrapped().contains(words),
            "{words:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// No planted password, and no private key as PEM or as base64 of PEM.
    #[track_caller]
    pub fn holds_no_secret(self) -> Self {
        let traces = [
            "planted-secret",
            "PRIVATE KEY",
            "LS0tLS1CRUdJTiBSU0Eg",
            "LS0tLS1CRUdJTiBQUklW",
            "MIIE",
        ];
        traces.into_iter().fold(self, Self::never_says)
    }

    pub fn unwrapped(&self) -> String {
        self.stdout
            .split_whitespace()
            .chain(self.stderr.split_whitespace())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// Each finding as `id subject`, sorted.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let name = |finding: &Value| {
            format!("{} {}", finding["id"].as_str().unwrap(), finding["subject"].as_str().unwrap())
        };
        let mut findings: Vec<_> =
            self.json()["findings"].as_array().unwrap().iter().map(name).collect();
        findings.sort();
        findings
    }

    #[track_caller]
    pub fn finding(&self, id: &str, subject: &str) -> Value {
        let report = self.json();
        let found = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["id"] == id && finding["subject"] == subject);
        found.unwrap_or_else(|| panic!("no {id} for {subject} in {report:#}")).clone()
    }
}

/// An empty home and working folder, so that nothing of the developer's own cluster is in reach.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command
            .env_clear()
            .env("HOME", self.0.path())
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    /// `arguments` as a shell would split them.
    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(90), "never true: {what}");
        thread::sleep(Duration::from_millis(200));
    }
}
