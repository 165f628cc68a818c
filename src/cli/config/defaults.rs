//! `[defaults]`. Each becomes an option of the command line, so that one parser judges both.

use std::{collections::BTreeMap, env, ffi::OsString, path::Path};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgMatches, Command, CommandFactory, parser::ValueSource};
use itertools::Itertools;
use toml::{Spanned, Value};

use super::Config;
use crate::cli::Cli;

/// Only what is listed can be set, so that a new option gives no consent by oversight.
const PLAIN: &[&str] = &[
    "ansible-version",
    "batch",
    "connect-timeout",
    "context",
    "fail-on",
    "forks",
    "master",
    "output",
    "release",
    "ssh-user",
    "timeout",
    "upgrade-to",
];
/// These start from the config's folder.
const PATHS: &[&str] = &["inventory", "kubeconfig", "remediations", "ssh-key", "state-dir"];
const CONSENT: &[&str] = &["accept-new-host-keys", "break-lock", "choose", "only", "waive", "yes"];

/// These describe one cluster, and are all set aside if the command line names one.
const CLUSTER: &[&str] = &["context", "inventory", "kubeconfig", "master", "release"];
const SOURCES: &[&str] = &["demo", "fleet", "from", "inventory", "kubeconfig", "log", "master"];

pub struct Setting {
    option: String,
    /// `--option=value`, once for each value.
    words: Vec<OsString>,
}

impl Config {
    /// The command line, with each default that its command takes and that it does not override.
    pub fn complete(&self, mut words: Vec<OsString>, typed: &ArgMatches) -> Vec<OsString> {
        let mut cli = Cli::command();
        let end = words.iter().position(|word| word == "--");
        let end = end.unwrap_or(words.len());
        let has_paths = typed.subcommand().is_some_and(|(_, it)| it.ids().any(|id| id == "paths"));
        let names_a_source = has_paths || SOURCES.iter().any(|it| is_typed(&cli, typed, it));
        for setting in &self.settings {
            let option = setting.option.as_str();
            let is_overridden =
                is_typed(&cli, typed, option) || (names_a_source && CLUSTER.contains(&option));
            let longer = [&words[..end], &setting.words, &words[end..]].concat();
            if !is_overridden && cli.try_get_matches_from_mut(&longer).is_ok() {
                words = longer;
            }
        }
        words
    }

    pub(super) fn settings_from(
        &self,
        table: &BTreeMap<Spanned<String>, Value>,
    ) -> Result<Vec<Setting>> {
        let folder = self.path.as_deref().and_then(Path::parent);
        let setting = |(key, value): (&Spanned<String>, _)| {
            Setting::new(key.get_ref(), value, folder.unwrap_or(Path::new("/")))
                .map_err(|error| self.error_at(key.span().start, error))
        };
        table.iter().map(setting).collect()
    }
}

fn is_typed(cli: &Command, typed: &ArgMatches, option: &str) -> bool {
    let source = || {
        let (name, matches) = typed.subcommand()?;
        let mut arguments = cli.find_subcommand(name)?.get_arguments();
        let argument = arguments.find(|it| it.get_long() == Some(option))?;
        matches.value_source(argument.get_id().as_str())
    };
    source() == Some(ValueSource::CommandLine)
}

impl Setting {
    fn new(key: &str, value: &Value, folder: &Path) -> Result<Self> {
        let option = key.replace('_', "-");
        ensure!(
            !CONSENT.contains(&&*option),
            "a config cannot give consent; pass --{option} on the command line"
        );
        let is_path = PATHS.contains(&&*option);
        ensure!(
            is_path || PLAIN.contains(&&*option),
            "there is no default {key:?}; there are: {}",
            PLAIN.iter().merge(PATHS).join(", ")
        );
        let word = |value: &Value| {
            let mut word = OsString::from(format!("--{option}="));
            match value {
                Value::String(path) if is_path => word.push(resolve(path, folder)?),
                Value::String(text) => word.push(text),
                Value::Integer(number) => word.push(number.to_string()),
                Value::Float(_) => bail!("put {key} in quotes: as a number, 3.10 is 3.1"),
                other => bail!("{key} cannot be a {}; give it text", other.type_str()),
            }
            Ok(word)
        };
        let values = value.as_array().map_or(std::slice::from_ref(value), |all| all);
        let words = values.iter().map(word).try_collect()?;
        let setting = Self { option, words };
        setting.validate()?;
        Ok(setting)
    }

    /// Between them, these two commands have every option that can be set.
    fn validate(&self) -> Result<()> {
        let mut cli = Cli::command();
        let takes_it = |command: &Command| {
            let mut arguments = command.get_arguments();
            arguments.any(|it| it.get_long() == Some(&self.option))
        };
        let is_for_scan = cli.find_subcommand("scan").is_some_and(takes_it);
        let start = ["ocp-fix", if is_for_scan { "scan" } else { "apply" }];
        let words = start.map(OsString::from).into_iter().chain(self.words.clone());
        let Err(error) = cli.try_get_matches_from_mut(words) else {
            return Ok(());
        };
        let rendered = error.to_string();
        let complaint = rendered.lines().take_while(|line| !line.is_empty());
        bail!("{}", complaint.map(str::trim).join(" ").trim_start_matches("error: "))
    }
}

fn resolve(path: &str, folder: &Path) -> Result<std::path::PathBuf> {
    ensure!(!path.is_empty(), "the path is empty; fill it in");
    Ok(match path.strip_prefix("~/") {
        Some(rest) => {
            env::home_dir().context("there is no home folder; write the path in full")?.join(rest)
        }
        None => folder.join(path),
    })
}
