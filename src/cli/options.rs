//! Options that several commands share.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, Result};
use clap::ValueEnum;
use etcetera::BaseStrategy;

use super::{EXIT_FAILURE, config::Config, print};
use crate::{
    apply::{Settings, StopRequest},
    checks,
    engine::{Catalog, Selection, Severity, Skip},
    report::{RunReport, json, runbook, text},
};

/// The formats that every command has.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The formats of a command whose result may go into a ticket.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TicketFormat {
    Text,
    Json,
    Markdown,
}

impl From<Format> for TicketFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Text,
            Format::Json => Self::Json,
        }
    }
}

/// The value of `--fail-on`.
#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Info,
    Warning,
    Critical,
    Never,
}

impl Threshold {
    pub fn least(self) -> Option<Severity> {
        match self {
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Critical => Some(Severity::Critical),
            Self::Never => None,
        }
    }

    pub fn is_reached_by(self, severity: Severity) -> bool {
        self.least().is_some_and(|least| severity >= least)
    }
}

#[derive(clap::Args)]
pub struct OutputArgs<F: ValueEnum + Send + Sync + 'static = Format> {
    /// The format of the result
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    pub output: F,
}

impl<F: ValueEnum + Send + Sync + Into<TicketFormat>> OutputArgs<F> {
    /// The exit code tells how the run went even if nobody is left to read the report.
    pub fn conclude(&self, report: &RunReport) -> ExitCode {
        let format = self.output.clone().into();
        let printed = match format {
            TicketFormat::Text => print(&text::run(report).for_stdout()),
            TicketFormat::Json => print(&json::render(json::run(report))),
            TicketFormat::Markdown => runbook::render(report).and_then(|text| print(&text)),
        };
        if printed.is_err() || (format != TicketFormat::Text && !report.summary.loosened.is_empty())
        {
            text::run(report).tell();
        }
        if report.summary.is_success() { ExitCode::SUCCESS } else { ExitCode::from(EXIT_FAILURE) }
    }
}

#[derive(clap::Args)]
pub struct CatalogArgs {
    /// A folder of your own checks, as ID.md files with rules or log signatures
    #[arg(long, value_name = "DIR")]
    pub remediations: Vec<PathBuf>,
}

impl CatalogArgs {
    pub fn catalog(&self) -> Result<Catalog> {
        checks::catalog(&self.remediations)
    }

    pub fn as_typed(&self) -> Vec<String> {
        let option = |dir: &PathBuf| ["--remediations".to_owned(), dir.display().to_string()];
        self.remediations.iter().flat_map(option).collect()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Only this check
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Not this check, or not for this subject
    #[arg(long, value_name = "ID[:SUBJECT]")]
    skip: Vec<Skip>,
    /// Only this host
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    limit: Vec<String>,
}

impl SelectionArgs {
    pub fn selection(&self, catalog: &Catalog, config: &Config) -> Result<Selection> {
        let selection = Selection {
            only: self.only.clone(),
            skip: self.skip.clone(),
            limit: self.limit.clone(),
            accepted: config.acceptances(catalog)?,
        };
        selection.check_ids(catalog)?;
        Ok(selection)
    }

    /// `--skip` and `--limit` again, for a suggested command.
    pub fn subjects_as_typed(&self) -> impl Iterator<Item = String> {
        let skips = self.skip.iter().map(|skip| format!("--skip={skip}"));
        skips.chain(self.limit.iter().map(|host| format!("--limit={host}")))
    }
}

#[derive(clap::Args)]
pub struct StateArgs {
    /// Where journals are kept [default: $XDG_STATE_HOME/ocp-fix]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

impl StateArgs {
    pub fn dir(&self) -> Result<PathBuf> {
        let default =
            || Some(etcetera::base_strategy::Xdg::new().ok()?.state_dir()?.join("ocp-fix"));
        let dir = self
            .state_dir
            .clone()
            .or_else(default)
            .context("there is no home folder for journals; pass --state-dir")?;
        Ok(std::path::absolute(dir)?)
    }

    pub fn as_typed(&self) -> Option<String> {
        self.state_dir.as_ref().map(|dir| dir.display().to_string())
    }
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// How long to wait for each service, or for progress in a rollout [default: 5m, and 60m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Show who holds the lock, and clear it
    #[arg(long)]
    break_lock: bool,
    #[command(flatten)]
    pub state: StateArgs,
}

impl RunArgs {
    pub fn settings(&self, batch: usize) -> Result<Settings> {
        Ok(Settings {
            state_dir: self.state.dir()?,
            batch,
            timeout: self.timeout.unwrap_or(Duration::from_mins(5)),
            // The machine config operator gives a drain this long.
            rollout_timeout: self.timeout.unwrap_or(Duration::from_mins(60)),
            break_lock: self.break_lock,
            stop: StopRequest::default(),
        })
    }
}

/// A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let with_unit = || Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok();
    text.parse::<u32>()
        .ok()
        .map(|seconds| Duration::from_secs(seconds.into()))
        .or_else(with_unit)
        .context("write it like 90, 90s or 10m")
}
