use std::process::ExitCode;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::{
    options::{CatalogArgs, Format, OutputArgs},
    print,
};
use crate::{
    engine::Remediation,
    formats::program::Program,
    report::{
        json,
        page::{Page, Tone},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The check whose runbook to print, or a symptom: some words, or an error line in quotes
    #[arg(value_name = "ID|WORDS")]
    words: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    catalog: CatalogArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let catalog = args.catalog.catalog()?;
    let query = args.words.join(" ");
    let (checks, page) = match catalog.get(&query) {
        _ if args.words.is_empty() => {
            let all = catalog.entries().iter().map(|entry| &entry.remediation);
            let all = all.sorted_by_key(|remediation| &remediation.id).collect_vec();
            let page = table(&all);
            (all, page)
        }
        Ok(entry) => (vec![&entry.remediation], runbook(&entry.remediation)),
        Err(no_such_id) => {
            let found = catalog.search(&query);
            let Some(best) = found.first() else {
                // A pasted line may hold a secret, so only a single word is repeated.
                ensure!(
                    !query.contains(char::is_whitespace),
                    "no runbook matches these words; try fewer, or `{Program} explain` for the list"
                );
                return Err(no_such_id);
            };
            let mut page = table(&found);
            page.gap();
            page.line(0, Tone::Plain, &format!("Next: {}", best.explain_command()));
            (found, page)
        }
    };
    print(&match args.output.output {
        Format::Text => page.for_stdout(),
        Format::Json => json::render(json!({ "checks": checks })),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn table(all: &[&Remediation]) -> Page {
    let width = all.iter().map(|remediation| remediation.id.len()).max().unwrap_or_default();
    let mut page = Page::default();
    for Remediation { id, severity, title, .. } in all {
        page.spans(
            0,
            &[
                (Tone::Strong, &format!("{id:<width$}")),
                (Tone::Plain, &format!("  {:<8}  {title}", severity.name())),
            ],
        );
    }
    page
}

pub fn runbook(remediation: &Remediation) -> Page {
    let mut page = Page::default();
    page.line(0, Tone::Strong, &format!("# {}: {}", remediation.id, remediation.title));
    page.gap();
    let releases =
        remediation.releases.map_or_else(|| "any".to_owned(), |releases| releases.to_string());
    page.line(
        0,
        Tone::Plain,
        &format!("Severity: {}. Releases: {releases}.", remediation.severity.name()),
    );
    page.gap();
    for line in remediation.runbook.lines() {
        page.line(0, if line.starts_with("## ") { Tone::Strong } else { Tone::Plain }, line);
    }
    if !remediation.references.is_empty() {
        page.gap();
        page.line(0, Tone::Strong, "## References");
        page.gap();
    }
    remediation
        .references
        .iter()
        .for_each(|reference| page.line(0, Tone::Plain, &format!("- {reference}")));
    page
}
