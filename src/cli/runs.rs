use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{
    EXIT_INCOMPLETE,
    options::{OutputArgs, StateArgs, TicketFormat},
    print,
};
use crate::{
    journal::{History, Journal},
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
    #[command(flatten)]
    output: OutputArgs<TicketFormat>,
    #[command(flatten)]
    state: StateArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let dir = args.state.dir()?;
    if let Some(run) = &args.id {
        print(&record(&Journal::read(&dir, run)?, args.output.output)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let read = Journal::list(&dir)?
        .into_iter()
        .map(|run| Journal::read(&dir, &run).map_err(|error| format!("{error:#}")));
    let (runs, unreadable): (Vec<_>, Vec<_>) = read.partition_result();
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
