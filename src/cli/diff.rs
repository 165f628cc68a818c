use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, bail, ensure};

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    config::Config,
    options::{CatalogArgs, OutputArgs, Threshold, TicketFormat},
    print,
    sources::SourceArgs,
    stored_report::StoredReport,
};
use crate::{
    engine::{Catalog, Selection, assess, change::Recorded},
    model::Target,
    report::{Commands, ScanReport, changes::Comparison, json},
};

#[derive(clap::Args)]
pub struct Args {
    /// A report from `scan -o json`, a snapshot, a must-gather, or anything else that `scan` takes
    before: PathBuf,
    /// The same, from a later time
    after: PathBuf,
    /// The least severity of a new or worse finding that makes the exit code 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Threshold,
    /// Scan each side that is not a report with this target: X.Y, X.Y.Z or latest
    #[arg(long, value_name = "RELEASE")]
    upgrade_to: Option<Target>,
    #[command(flatten)]
    output: OutputArgs<TicketFormat>,
    #[command(flatten)]
    catalog: CatalogArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let catalog = args.catalog.catalog()?;
    let before = args.read(&args.before, &catalog, config)?;
    let after = args.read(&args.after, &catalog, config)?;
    let sides = [(&args.before, &before), (&args.after, &after)];
    let comparison = Comparison {
        sides: sides.map(|(path, it)| (path.display().to_string(), it)),
        changes: before.changes_to(&after),
    };
    print(&match args.output.output {
        TicketFormat::Text => comparison.page().for_stdout(),
        TicketFormat::Json => json::render(comparison.json()),
        TicketFormat::Markdown => comparison.markdown()?,
    })?;

    let changes = &comparison.changes;
    let mut setbacks = changes.new.iter().chain(&changes.worse);
    Ok(if setbacks.any(|it| args.fail_on.is_reached_by(it.finding.severity)) {
        ExitCode::from(EXIT_FAILURE)
    } else if after.complete && changes.not_checked.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(EXIT_INCOMPLETE)
    })
}

impl Args {
    fn read(&self, path: &Path, catalog: &Catalog, config: &Config) -> Result<Recorded> {
        ensure!(
            path.is_file() || path.is_dir(),
            "{} is no file or folder; check the path",
            path.display()
        );
        match StoredReport::read(path)? {
            Some(StoredReport::OfOne(recorded)) => return Ok(*recorded),
            Some(StoredReport::OfFleet(_)) => {
                bail!("{} is the report of a fleet; pass it to `scan --baseline`", path.display())
            }
            None => {}
        }
        let selection =
            &Selection { accepted: config.acceptances(catalog)?, ..Selection::default() };
        let sources = SourceArgs::of_path(path, self.upgrade_to.clone());
        let (facts, _) = &sources.read(catalog, &sources.needs(catalog, selection), config)?;
        let (assessment, commands) = (&assess(catalog, facts, selection), &Commands::default());
        let report = ScanReport { catalog, facts, selection, assessment, commands };
        Ok(serde_json::from_value(json::record(&report))?)
    }
}
