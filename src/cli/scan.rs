use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    options::{Format, OutputArgs, SelectionArgs},
    print,
    sources::SourceArgs,
};
use crate::{
    checks::{Catalog, Severity, assess},
    report::{Commands, ScanReport, json, text},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,
    /// The least severity that makes the exit code 1
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    fail_on: Threshold,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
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
    fn is_reached_by(self, severity: Severity) -> bool {
        match self {
            Self::Info => true,
            Self::Warning => severity >= Severity::Warning,
            Self::Critical => severity >= Severity::Critical,
            Self::Never => false,
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let catalog = Catalog::built_in()?;
    let selection = args.selection.selection();
    selection.check_ids(&catalog)?;
    let (facts, _) = args.sources.read(&catalog, &catalog.needs(&selection))?;
    selection.check_hosts(&facts)?;

    let assessment = assess(&catalog, &facts, &selection);
    let commands = Commands {
        sources: args.sources.as_typed(),
        state_dir: None,
    };
    let report = ScanReport {
        catalog: &catalog,
        facts: &facts,
        assessment: &assessment,
        commands: &commands,
    };
    print(&match args.output.output {
        Format::Text => text::scan(&report).for_stdout(),
        Format::Json => json::render(json::scan(&report)),
    })?;

    Ok(
        if assessment
            .findings
            .iter()
            .any(|finding| args.fail_on.is_reached_by(finding.severity))
        {
            ExitCode::from(EXIT_FAILURE)
        } else if assessment.is_complete() {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(EXIT_INCOMPLETE)
        },
    )
}
