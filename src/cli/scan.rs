use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    config::Config,
    options::{CatalogArgs, OutputArgs, SelectionArgs},
    print,
    sources::SourceArgs,
};
use crate::{
    engine::{Answer, Severity, assess},
    report::{Commands, ScanReport, html, json, junit, markdown, sarif, text},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs<Format>,
    /// The least severity that makes the exit code 1 [default: warning; with --require-go, never]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<Threshold>,
    /// Exit with 1 for NO-GO, and with 3 for UNKNOWN
    #[arg(long)]
    require_go: bool,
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

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Info,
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
    ensure!(!args.require_go || args.sources.has_target(), "--require-go needs --upgrade-to");
    let usual = if args.require_go { Threshold::Never } else { Threshold::Warning };
    let fail_on = args.fail_on.unwrap_or(usual);
    let catalog = args.catalog.catalog()?;
    let selection = args.selection.selection(&catalog, config)?;
    let (facts, _) =
        args.sources.read(&catalog, &args.sources.needs(&catalog, &selection), config)?;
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
        Format::Junit => junit::scan(&report, fail_on.least().unwrap_or(Severity::Warning))?,
        Format::Sarif => sarif::scan(&report),
    })?;

    let verdict =
        args.require_go.then(|| report.upgrade().map_or(Answer::Unknown, |it| it.verdict));
    let has_failed = assessment.findings.iter().any(|it| fail_on.is_reached_by(it.severity));
    Ok(if has_failed || verdict == Some(Answer::NoGo) {
        ExitCode::from(EXIT_FAILURE)
    } else if assessment.is_complete() && verdict != Some(Answer::Unknown) {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(EXIT_INCOMPLETE)
    })
}
