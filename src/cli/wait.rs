use std::{
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{
    EXIT_FAILURE,
    config::Config,
    options::{Format, OutputArgs, parse_duration},
    print,
    sources::SourceArgs,
};
use crate::{
    checks::{self, NODE_CONFIG_UNSYNCED},
    engine::{Assessment, Selection, assess},
    model::{Facts, Node},
    plan::Risk,
    report::{
        Commands, ScanReport, count, json,
        page::{Page, Tone},
        text,
    },
};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    what: Awaited,
    /// When to give up, such as 90s or 45m
    #[arg(long, value_name = "TIME", default_value = "60m", value_parser = parse_duration)]
    timeout: Duration,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Awaited {
    /// Until the sync DaemonSet has annotated every node
    NodeConfigSync,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Done,
    CannotSucceed,
    TimedOut,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let id = match args.what {
        Awaited::NodeConfigSync => NODE_CONFIG_UNSYNCED,
    };
    let catalog = checks::catalog(&[])?;
    let selection = Selection { only: vec![id.to_owned()], ..Selection::default() };
    let needs = catalog.needs(&selection);
    let started = Instant::now();
    let (mut facts, site) = args.sources.read(&catalog, &needs, config)?;
    let site = site.context("a snapshot does not change, so there is nothing to wait for")?;
    // A large cluster is looked at less often, so that the looking does not slow it down.
    let pause = SHORTEST_PAUSE.max(started.elapsed() * 3);
    let (mut has_answered, mut last_status) = (false, String::new());

    let (ending, assessment) = loop {
        let assessment = assess(&catalog, &facts, &selection);
        let is_blind = assessment.not_checked.iter().any(|gap| !gap.ids.is_empty());
        // The only safe fix of such a finding is to wait.
        let is_hopeless = assessment.findings.iter().any(|finding| finding.fix != Risk::Safe);
        // An API that has answered before is probably restarting, as it does during an install.
        if (is_blind && !has_answered) || is_hopeless {
            break (Ending::CannotSucceed, assessment);
        } else if !is_blind && assessment.findings.is_empty() {
            break (Ending::Done, assessment);
        } else if started.elapsed() >= args.timeout {
            break (Ending::TimedOut, assessment);
        }
        has_answered = true;
        let status = if is_blind {
            "the API does not answer".to_owned()
        } else {
            status(&facts, &assessment)
        };
        if status != last_status {
            let mut page = Page::default();
            page.spans(
                0,
                &[
                    (Tone::Faint, &format!("{:>5} s  ", started.elapsed().as_secs())),
                    (Tone::Plain, &status),
                ],
            );
            page.tell();
            last_status = status;
        }
        thread::sleep(pause.min(args.timeout.saturating_sub(started.elapsed())));
        facts = site.survey(&needs)?;
    };

    let commands = Commands { sources: args.sources.as_typed(), ..Commands::default() };
    report(
        args,
        ending,
        &ScanReport {
            catalog: &catalog,
            facts: &facts,
            selection: &selection,
            assessment: &assessment,
            commands: &commands,
        },
    )?;
    Ok(if ending == Ending::Done { ExitCode::SUCCESS } else { ExitCode::from(EXIT_FAILURE) })
}

fn status(facts: &Facts, assessment: &Assessment) -> String {
    let all = facts.cx().seen::<Node>().count();
    let reasons =
        assessment.findings.iter().map(|finding| &finding.summary).counts().into_iter().sorted();
    let reasons =
        reasons.map(|(summary, nodes)| format!("{}: {summary}", count(nodes, "node"))).join("; ");
    format!("{} of {all} synced; {reasons}", all.saturating_sub(assessment.findings.len()))
}

fn report(args: &Args, ending: Ending, scan: &ScanReport) -> Result<()> {
    if args.output.output == Format::Json {
        let mut document = json::scan(scan);
        document["outcome"] = serde_json::json!(ending);
        return print(&json::render(document));
    }
    let mut page = Page::default();
    match ending {
        Ending::Done => page.line(0, Tone::Good, "No node is waiting for its config."),
        Ending::CannotSucceed => page.line(0, Tone::Bad, "Waiting cannot succeed."),
        Ending::TimedOut => page.line(
            0,
            Tone::Bad,
            "Time is up, and some nodes are still syncing. A longer --timeout may help.",
        ),
    }
    let details = (ending != Ending::Done).then(|| text::scan(scan).for_stdout());
    print(&[page.for_stdout(), details.unwrap_or_default()].concat())
}
