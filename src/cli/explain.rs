use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{
    options::{CatalogArgs, Format, OutputArgs},
    print,
};
use crate::{
    engine::Remediation,
    report::{
        json,
        page::{Page, Tone},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The check whose runbook to print
    id: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    catalog: CatalogArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let catalog = args.catalog.catalog()?;
    let all = catalog
        .entries()
        .iter()
        .map(|entry| &entry.remediation)
        .sorted_by_key(|remediation| &remediation.id)
        .collect_vec();
    print(&match (&args.id, args.output.output) {
        (Some(id), Format::Text) => runbook(&catalog.get(id)?.remediation).for_stdout(),
        (Some(id), Format::Json) => {
            json::render(json!({ "checks": [&catalog.get(id)?.remediation] }))
        }
        (None, Format::Text) => table(&all).for_stdout(),
        (None, Format::Json) => json::render(json!({ "checks": all })),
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
