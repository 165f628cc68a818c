use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    config::Config,
    options::{CatalogArgs, OutputArgs, SelectionArgs},
    print,
    sources::SourceArgs,
};
use crate::{
    engine::{Severity, assess},
    report::{Commands, ScanReport, html, json, junit, markdown, sarif, text},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs<Format>,
    /// The least severity that makes the exit code 1
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    fail_on: Threshold,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Threshold {
    Info,
    #[default]
    Warning,
    Critical,
    Never,
}

impl Threshold {
    fn least(self) -> Option<Severity> {
        match self {
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Critical => Some(Severity::Critical),
            Self::Never => None,
        }
    }

    fn is_reached_by(self, severity: Severity) -> bool {
        self.least().is_some_and(|least| severity >= least)
    }
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let catalog = args.catalog.catalog()?;
    let selection = args.selection.selection(&catalog, config)?;
    let (facts, _) = args.sources.read(&catalog, &catalog.needs(&selection), config)?;
    selection.check_hosts(&facts)?;

    let assessment = assess(&catalog, &facts, &selection);
    let commands = Commands {
        sources: [args.sources.as_typed(), args.catalog.as_typed(), config.as_typed()].concat(),
        ..Commands::default()
    };
    let report = ScanReport {
        catalog: &catalog,
        facts: &facts,
        selection: &selection,
        assessment: &assessment,
        commands: &commands,
    };
    print(&match args.output.output {
        Format::Text => text::scan(&report).for_stdout(),
        Format::Json => json::render(json::scan(&report)),
        Format::Markdown => markdown::scan(&report)?,
        Format::Html => html::scan(&report)?,
        // With `never`, a pipeline leaves the judging to whatever reads the report.
        Format::Junit => junit::scan(&report, args.fail_on.least().unwrap_or(Severity::Warning))?,
        Format::Sarif => sarif::scan(&report),
    })?;

    Ok(if assessment.findings.iter().any(|finding| args.fail_on.is_reached_by(finding.severity)) {
        ExitCode::from(EXIT_FAILURE)
    } else if assessment.is_complete() {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(EXIT_INCOMPLETE)
    })
}
