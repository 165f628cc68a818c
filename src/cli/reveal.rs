use std::{fs, io, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};

use super::{anonymise::MappingArgs, print};

#[derive(clap::Args)]
pub struct Args {
    /// A report, a runbook or a mail [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    mapping: MappingArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let path = args.mapping.path()?;
    let mapping = args.mapping.read()?.with_context(|| {
        format!(
            "{} does not exist; pass the --mapping that `collect --anonymise` wrote",
            path.display()
        )
    })?;
    let text =
        args.file.as_ref().map_or_else(|| io::read_to_string(io::stdin()), fs::read_to_string);
    print(&mapping.reveal(&text.context("cannot read the text")?))?;
    Ok(ExitCode::SUCCESS)
}
