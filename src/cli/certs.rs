use std::process::ExitCode;

use anyhow::Result;

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    config::Config,
    options::{Format, OutputArgs},
    print,
    sources::SourceArgs,
};
use crate::{
    checks,
    report::{certificates::Listing, json},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,
    /// List only those with fewer days left
    #[arg(long, value_name = "DAYS")]
    within: Option<u32>,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let (facts, _) = args.sources.read(&checks::catalog(&[])?, &Listing::NEEDS.into(), config)?;
    let listing = Listing::of(&facts, args.within);
    print(&match args.output.output {
        Format::Text => listing.page().for_stdout(),
        Format::Json => json::render(listing.json()),
    })?;
    Ok(if listing.expired_in_use() > 0 {
        ExitCode::from(EXIT_FAILURE)
    } else if listing.is_complete() {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(EXIT_INCOMPLETE)
    })
}
