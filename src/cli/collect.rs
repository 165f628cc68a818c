use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use super::{EXIT_INCOMPLETE, config::Config, options::CatalogArgs, sources::SourceArgs};
use crate::{
    engine::{Selection, assess},
    report::{
        page::{Page, Tone},
        text,
    },
    sources::snapshot,
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the snapshot
    #[arg(long)]
    file: PathBuf,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let (catalog, everything) = (args.catalog.catalog()?, Selection::default());
    let (facts, _) = args.sources.read(&catalog, &catalog.needs(&everything), config)?;
    snapshot::save(&facts, &args.file)?;

    let assessment = assess(&catalog, &facts, &everything);
    let mut page = Page::default();
    text::write_sources(&mut page, &facts);
    text::write_not_checked(&mut page, &assessment);
    page.gap();
    page.prose(
        0,
        Tone::Plain,
        &format!(
            "Wrote {}. It holds names and addresses, and no keys or passwords.",
            args.file.display()
        ),
    );
    page.tell();
    Ok(if assessment.is_complete() { ExitCode::SUCCESS } else { ExitCode::from(EXIT_INCOMPLETE) })
}
