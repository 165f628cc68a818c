//! `resume` and `undo`, which both take up a run from its journal.

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::{
    options::{OutputArgs, RunArgs},
    sources::connect,
    terminal::{self, Terminal},
};
use crate::{
    apply::{self, Context},
    checks,
    journal::{Journal, StillRunning, Summary},
    report::{Commands, RunReport},
};

#[derive(clap::Args)]
pub struct Args {
    /// [default: the latest run that is not undone]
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

pub fn resume(args: &Args) -> Result<ExitCode> {
    take_up(args, "resume", apply::resume)
}

pub fn undo(args: &Args) -> Result<ExitCode> {
    take_up(args, "undo", apply::undo)
}

fn take_up(
    args: &Args,
    name: &'static str,
    command: fn(Context, Journal) -> Summary,
) -> Result<ExitCode> {
    ensure!(args.yes || terminal::is_attended(), "there is no terminal to ask on; pass --yes");
    let summary = match Journal::open(&args.run.state.dir()?, args.id.as_deref()) {
        Err(error) if error.is::<StillRunning>() => {
            Summary { refusal: Some(error.to_string()), ..Summary::default() }
        }
        journal => {
            let journal = journal?;
            let (sources, batch) =
                journal.with(|history| (history.header.sources.clone(), history.header.batch));
            let (site, catalog, settings) =
                (connect(sources)?, checks::catalog(&[])?, args.run.settings(batch.max(1))?);
            settings.stop.catch_signals()?;
            let prompter = Terminal::new(&catalog, !args.yes);
            command(
                Context {
                    site: &site,
                    catalog: &catalog,
                    settings: &settings,
                    prompter: &prompter,
                },
                journal,
            )
        }
    };
    let commands = Commands { state_dir: args.run.state.as_typed(), ..Commands::default() };
    Ok(args.output.conclude(&RunReport {
        summary: &summary,
        scan: None,
        commands: &commands,
        continues_with: name,
        is_dry_run: false,
    }))
}
