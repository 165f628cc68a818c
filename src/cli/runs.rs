use std::{path::Path, process::ExitCode, time::Duration};

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{
    EXIT_INCOMPLETE,
    options::{OutputArgs, StateArgs, TicketFormat},
    print,
    reopen::with_cluster,
};
use crate::{
    apply::{Settings, StopRequest, note_restored},
    journal::{History, Journal, StillRunning},
    report::{
        json, markdown,
        page::{Page, Tone},
        record::Record,
        text,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Show what this run did, when and by whom
    #[arg(value_name = "RUN")]
    id: Option<String>,
    /// Do not ask the cluster whether a loosened policy has been restored since
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    output: OutputArgs<TicketFormat>,
    #[command(flatten)]
    state: StateArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let dir = args.state.dir()?;
    let read = |run: &str| {
        let history = Journal::read(&dir, run)?;
        let is_current =
            args.offline || history.loosened().is_empty() || !look_at_cluster(&dir, run);
        if is_current { Ok(history) } else { Journal::read(&dir, run) }
    };
    if let Some(run) = &args.id {
        print(&record(&read(run)?, args.output.output)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let all =
        Journal::list(&dir)?.into_iter().map(|run| read(&run).map_err(|it| format!("{it:#}")));
    let (runs, unreadable): (Vec<_>, Vec<_>) = all.partition_result();
    print(&match args.output.output {
        TicketFormat::Text => table(&runs, &unreadable).for_stdout(),
        TicketFormat::Json => json::render(
            json!({ "runs": runs.iter().map(json::history).collect_vec(), "unreadable": unreadable }),
        ),
        TicketFormat::Markdown => {
            markdown::records(&runs.iter().map(Record::of).collect_vec(), &unreadable)?
        }
    })?;
    Ok(if unreadable.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(EXIT_INCOMPLETE) })
}

/// Another run, or a person, may have restored what this run left loosened. False if the cluster
/// was not asked.
fn look_at_cluster(dir: &Path, run: &str) -> bool {
    let settings = Settings {
        state_dir: dir.to_owned(),
        batch: 1,
        timeout: Duration::ZERO,
        rollout_timeout: Duration::ZERO,
        break_lock: false,
        stop: StopRequest::default(),
    };
    let looked =
        Journal::open(dir, run).and_then(|it| with_cluster(it, &settings, false, note_restored)?);
    if let Err(error) = &looked
        && !error.is::<StillRunning>()
    {
        let mut page = Page::default();
        page.prose(
            0,
            Tone::Caution,
            &format!("Run {run} is shown as its journal has it: {error:#}"),
        );
        page.tell();
    }
    looked.is_ok()
}

fn record(history: &History, format: TicketFormat) -> Result<String> {
    let record = Record::of(history);
    Ok(match format {
        TicketFormat::Text => text::record(&record).for_stdout(),
        TicketFormat::Json => {
            let mut document = json::history(history);
            document["events"] = json!(record.events);
            json::render(document)
        }
        TicketFormat::Markdown => markdown::records(&[record], &[])?,
    })
}

fn table(runs: &[History], unreadable: &[String]) -> Page {
    let mut page = Page::default();
    if runs.is_empty() && unreadable.is_empty() {
        page.line(0, Tone::Plain, "No runs.");
    }
    for history in runs {
        let fixes = history.fixes.iter().map(|fix| &fix.chosen.id).join(", ");
        let rest = format!("  {:<13}  {}  {fixes}", history.status.name(), history.header.owner);
        page.spans(0, &[(Tone::Strong, &history.header.run), (Tone::Plain, &rest)]);
        let loosened = history.loosened();
        if !loosened.is_empty() {
            page.prose(2, Tone::Bad, &format!("STILL LOOSENED: {}", loosened.join(", ")));
        }
    }
    unreadable.iter().for_each(|error| page.prose(0, Tone::Bad, error));
    page
}
