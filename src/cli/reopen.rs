//! `resume` and `undo`, which both take up a run from its journal.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{
    options::{OutputArgs, RunArgs},
    sources::connect,
    terminal::{self, Terminal},
};
use crate::{
    apply::{self, Context, Settings, UndoOptions},
    checks,
    engine::Remediation,
    journal::{Journal, StillRunning, Summary},
    report::{Commands, RunReport},
};

#[derive(clap::Args)]
pub struct Args {
    /// [default: the latest run that is not undone; resume prefers an unfinished one]
    #[arg(value_name = "RUN")]
    id: Option<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
pub struct UndoArgs {
    #[command(flatten)]
    common: Args,
    /// Only this fix of the run
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Show what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn resume(args: &Args) -> Result<ExitCode> {
    let summary = args.take_up(false, Journal::to_resume, apply::resume)?;
    Ok(args.conclude(&summary, "resume", false))
}

pub fn undo(UndoArgs { common: args, only, dry_run }: &UndoArgs) -> Result<ExitCode> {
    let options = UndoOptions { only: only.clone(), is_dry_run: *dry_run };
    let summary =
        args.take_up(*dry_run, Journal::latest, |it, journal| apply::undo(it, journal, &options))?;
    Ok(args.conclude(&summary, "undo", *dry_run))
}

/// Calls `command` with the cluster that the journal names.
pub fn with_cluster<T>(
    journal: Journal,
    settings: &Settings,
    asks: bool,
    command: impl FnOnce(Context, Journal) -> T,
) -> Result<T> {
    let (sources, batch) = journal.with(|it| (it.header.sources.clone(), it.header.batch));
    let chosen = journal.with(|it| it.fixes.iter().map(|fix| fix.chosen.clone()).collect_vec());
    let rules = chosen
        .iter()
        .filter_map(|fix| Some(Remediation::from_journal(&fix.id, fix.rule.as_ref()?)));
    let (site, catalog) = (&connect(sources)?, &checks::catalog_with(rules.try_collect()?)?);
    let settings = &Settings { batch: batch.max(1), ..settings.clone() };
    Ok(command(
        Context { site, catalog, settings, prompter: &Terminal::new(catalog, asks) },
        journal,
    ))
}

impl Args {
    fn take_up(
        &self,
        is_dry_run: bool,
        default_run: fn(&Path) -> Result<String>,
        command: impl FnOnce(Context, Journal) -> Summary,
    ) -> Result<Summary> {
        ensure!(
            self.yes || is_dry_run || terminal::is_attended(),
            "there is no terminal to ask on; pass --yes"
        );
        let settings = self.run.settings(1)?;
        let run = self.id.clone().map_or_else(|| default_run(&settings.state_dir), Ok)?;
        match Journal::open(&settings.state_dir, &run) {
            Err(error) if error.is::<StillRunning>() => {
                Ok(Summary { refusal: Some(error.to_string()), ..Summary::default() })
            }
            journal => {
                let journal = journal?;
                if !is_dry_run {
                    settings.stop.catch_signals()?;
                }
                with_cluster(journal, &settings, !self.yes, command)
            }
        }
    }

    fn conclude(&self, summary: &Summary, command: &'static str, is_dry_run: bool) -> ExitCode {
        let commands = &Commands { state_dir: self.run.state.as_typed(), ..Commands::default() };
        self.output.conclude(&RunReport {
            summary,
            scan: None,
            commands,
            continues_with: command,
            is_dry_run,
        })
    }
}
