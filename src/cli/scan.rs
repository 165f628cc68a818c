use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use rayon::{ThreadPoolBuilder, prelude::*};

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    config::Config,
    options::{CatalogArgs, OutputArgs, SelectionArgs, Threshold},
    print,
    sources::{FleetArgs, SourceArgs},
    stored_report::StoredReport,
};
use crate::{
    engine::{Answer, Catalog, Selection, Severity, assess, change::Recorded},
    formats::{mask, program::Program},
    report::{
        Commands, ScanReport,
        certificates::Listing,
        fleet::{Fleet, Member},
        html, json, junit, markdown,
        prometheus::Metrics,
        sarif, text,
    },
    sources::Progress,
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
    /// An earlier report from -o json. Only a finding that is new or worse makes the exit code 1
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
    Prometheus,
}

/// A fleet has the worst of its clusters'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed,
    Incomplete,
    Failed,
}

/// What the scans of all clusters share.
struct Scanner<'a> {
    args: &'a Args,
    config: &'a Config,
    catalog: &'a Catalog,
    selection: &'a Selection,
    fail_on: Threshold,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    ensure!(!args.require_go || args.sources.target().is_some(), "--require-go needs --upgrade-to");
    let usual = if args.require_go { Threshold::Never } else { Threshold::Warning };
    let catalog = &args.catalog.catalog()?;
    let selection = &args.selection.selection(catalog, config)?;
    let scanner =
        Scanner { args, config, catalog, selection, fail_on: args.fail_on.unwrap_or(usual) };
    let baseline = args.baseline.as_ref().map(|path| {
        StoredReport::read(path)?.with_context(|| {
            format!("{} is no report; make one with `{Program} scan -o json`", path.display())
        })
    });
    let status = match (args.fleet.is_given(), baseline.transpose()?) {
        (false, None) => scanner.one(None)?,
        (false, Some(StoredReport::OfOne(baseline))) => scanner.one(Some(&baseline))?,
        (true, None) => scanner.fleet(&BTreeMap::new())?,
        (true, Some(StoredReport::OfFleet(baselines))) => scanner.fleet(&baselines)?,
        _ => bail!("a fleet needs the baseline of a fleet, and one cluster that of one cluster"),
    };
    Ok(match status {
        Status::Passed => ExitCode::SUCCESS,
        Status::Incomplete => ExitCode::from(EXIT_INCOMPLETE),
        Status::Failed => ExitCode::from(EXIT_FAILURE),
    })
}

impl Scanner<'_> {
    fn one(&self, baseline: Option<&Recorded>) -> Result<Status> {
        let sources = &self.args.sources;
        let (text, status) =
            self.scan(sources, baseline, |report| match self.args.output.output {
                Format::Text => Ok(text::scan(report).for_stdout()),
                Format::Json => Ok(json::render(json::record(report))),
                Format::Markdown => markdown::scan(report),
                Format::Html => html::scan(report),
                // With `never`, a pipeline leaves the judging to whatever reads the report.
                Format::Junit => {
                    junit::scan(report, self.fail_on.least().unwrap_or(Severity::Warning))
                }
                Format::Sarif => Ok(sarif::scan(report)),
                Format::Prometheus => Ok(Metrics::of(report, sources.context()).to_string()),
            })?;
        print(&text?).map(|()| status)
    }

    fn fleet(&self, baselines: &BTreeMap<String, Recorded>) -> Result<Status> {
        let render: fn(&Fleet) -> Result<String> = match self.args.output.output {
            Format::Text => |fleet| Ok(fleet.page().for_stdout()),
            Format::Json => |fleet| Ok(json::render(fleet.json())),
            Format::Markdown => Fleet::markdown,
            Format::Html => Fleet::html,
            Format::Prometheus => |fleet| Ok(fleet.metrics().to_string()),
            Format::Junit | Format::Sarif => {
                bail!("JUnit and SARIF describe one cluster; use -o json, or scan each by itself")
            }
        };
        let clusters = self.args.fleet.members(&self.args.sources)?;
        let threads =
            ThreadPoolBuilder::new().num_threads(self.args.fleet.at_once().min(clusters.len()));
        let pool = threads.build().context("cannot start a thread for each cluster")?;
        let (mut members, statuses): (Vec<_>, Vec<_>) =
            Progress::of("clusters", clusters.len(), |progress| {
                let scan = |(name, sources): &(String, SourceArgs)| {
                    progress.awaiting(name, || self.member(name, sources, baselines.get(name)))
                };
                pool.install(|| clusters.par_iter().with_max_len(1).map(scan).unzip())
            });
        if let Some(target) = self.args.sources.target() {
            let mut read = members.iter().filter(|it| it.was_read()).peekable();
            ensure!(
                read.peek().is_none() || !read.all(Member::is_past_the_target),
                "no cluster is before {target}; check --upgrade-to"
            );
        }
        let is_missing = |name: &&String| {
            self.args.fleet.would_include(name) && clusters.iter().all(|(own, _)| own != *name)
        };
        members.extend(baselines.keys().filter(is_missing).map(|name| {
            Member::unreadable(
                name,
                "the baseline has it, and this fleet does not".to_owned(),
                String::new(),
            )
        }));
        let unread = members.iter().any(|it| !it.was_read()).then_some(Status::Incomplete);
        print(&render(&Fleet::new(members))?)?;
        Ok(statuses.into_iter().chain(unread).max().unwrap_or(Status::Incomplete))
    }

    fn member(
        &self,
        name: &str,
        sources: &SourceArgs,
        baseline: Option<&Recorded>,
    ) -> (Member, Status) {
        self.scan(sources, baseline, |report| Member::scanned(name, report)).unwrap_or_else(
            |error| {
                let (error, command) =
                    (mask::own(&format!("{error:#}")), self.commands(sources).on_sources("scan"));
                (Member::unreadable(name, error, command), Status::Incomplete)
            },
        )
    }

    fn scan<T>(
        &self,
        sources: &SourceArgs,
        baseline: Option<&Recorded>,
        render: impl FnOnce(&ScanReport) -> T,
    ) -> Result<(T, Status)> {
        let Self { args, config, catalog, selection, .. } = *self;
        let mut needs = sources.needs(catalog, selection);
        if args.output.output == Format::Prometheus {
            needs.extend(Listing::NEEDS);
        }
        let (facts, _) = &sources.read(catalog, &needs, config)?;
        selection.check_hosts(facts)?;

        let mut assessment = assess(catalog, facts, selection);
        if let Some(baseline) = baseline {
            ensure!(
                !baseline.cluster.is_other_than(facts.cluster_id()),
                "the baseline is of another cluster, since their ids differ; pass this cluster's"
            );
            baseline.mark_known(&mut assessment.findings);
        }
        let (assessment, commands) = (&assessment, &self.commands(sources));
        let report = ScanReport { catalog, facts, selection, assessment, commands };
        Ok((render(&report), self.status_of(&report)))
    }

    fn commands(&self, sources: &SourceArgs) -> Commands {
        let sources = [sources.as_typed(), self.args.catalog.as_typed(), self.config.as_typed()];
        Commands { sources: sources.concat(), ..Commands::default() }
    }

    /// A cluster of a fleet that is past the target has no verdict, and stands in nobody's way.
    fn status_of(&self, report: &ScanReport) -> Status {
        let is_past_target = self.args.fleet.is_given() && report.facts.release().is_some();
        let verdict = self.args.require_go.then(|| match report.upgrade() {
            Some(upgrade) => upgrade.verdict,
            None if is_past_target => Answer::Go,
            None => Answer::Unknown,
        });
        let mut new = report.assessment.findings.iter().filter(|it| !it.is_in_baseline);
        if new.any(|it| self.fail_on.is_reached_by(it.severity)) || verdict == Some(Answer::NoGo) {
            Status::Failed
        } else if report.assessment.is_complete() && verdict != Some(Answer::Unknown) {
            Status::Passed
        } else {
            Status::Incomplete
        }
    }
}
