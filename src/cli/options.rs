//! Options that several commands share.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, Result};
use clap::ValueEnum;
use etcetera::BaseStrategy;

use super::{EXIT_FAILURE, print};
use crate::{
    apply::{Settings, StopRequest},
    checks::{Selection, Skip},
    report::{RunReport, json, text},
};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The format of the result
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: Format,
}

impl OutputArgs {
    /// The exit code tells how the run went even if nobody is left to read the report.
    pub fn conclude(&self, report: &RunReport) -> ExitCode {
        let printed = print(&match self.output {
            Format::Text => text::run(report).for_stdout(),
            Format::Json => json::render(json::run(report)),
        });
        if printed.is_err() || (self.output != Format::Text && !report.summary.loosened.is_empty())
        {
            text::run(report).tell();
        }
        if report.summary.is_success() {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(EXIT_FAILURE)
        }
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
    pub fn selection(&self) -> Selection {
        Selection {
            only: self.only.clone(),
            skip: self.skip.clone(),
            limit: self.limit.clone(),
        }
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
        let default = || {
            Some(
                etcetera::base_strategy::Xdg::new()
                    .ok()?
                    .state_dir()?
                    .join("ocp-fix"),
            )
        };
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
    /// How long to wait for each service to work again, such as 90s or 10m
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    timeout: Duration,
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
            timeout: self.timeout,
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
