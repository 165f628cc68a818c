mod goals;

use std::{
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use self::goals::{Awaited, State};
use super::{
    EXIT_FAILURE,
    config::Config,
    options::{Format, OutputArgs, parse_duration},
    print,
    sources::SourceArgs,
};
use crate::{
    checks,
    engine::assess,
    report::{
        Commands, ScanReport, json,
        page::{Page, Tone},
        text,
    },
};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.hide(true)))]
pub struct Args {
    #[arg(value_enum)]
    what: Awaited,
    /// When to give up, such as 90s or 45m [default: 60m; for an update, 24h]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Done,
    CannotSucceed,
    TimedOut,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    ensure!(
        !args.sources.has_paths(),
        "`wait` takes no PATH; name the cluster with -i or --kubeconfig"
    );
    let (catalog, selection) = (checks::catalog(&[])?, args.what.selection());
    let timeout = args.timeout.unwrap_or(args.what.usual_timeout());
    let needs = catalog.needs(&selection);
    let started = Instant::now();
    let (mut facts, site) = args.sources.read(&catalog, &needs, config)?;
    let site = site.context("a snapshot does not change, so there is nothing to wait for")?;
    ensure!(
        !matches!(args.what, Awaited::Update) || facts.release().is_none_or(|it| it.major() > 3),
        "`wait update` is for OpenShift 4; on OpenShift 3, the upgrade's playbook does the waiting"
    );
    // A large cluster is looked at less often, so that the looking does not slow it down.
    let pause = SHORTEST_PAUSE.max(started.elapsed() * 3);
    let (mut has_answered, mut last_status) = (false, String::new());

    let (ending, assessment) = loop {
        let assessment = assess(&catalog, &facts, &selection);
        let status = match args.what.state(&facts, &assessment) {
            State::Done => break (Ending::Done, assessment),
            State::Hopeless => break (Ending::CannotSucceed, assessment),
            State::Blind if !has_answered => break (Ending::CannotSucceed, assessment),
            _ if started.elapsed() >= timeout => break (Ending::TimedOut, assessment),
            // An API that has answered before is probably restarting.
            State::Blind => "the API does not answer".to_owned(),
            State::Waiting(status) => status,
        };
        has_answered = true;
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
        thread::sleep(pause.min(timeout.saturating_sub(started.elapsed())));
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

fn report(args: &Args, ending: Ending, scan: &ScanReport) -> Result<()> {
    if args.output.output == Format::Json {
        let mut document = json::scan(scan);
        document["outcome"] = serde_json::json!(ending);
        return print(&json::render(document));
    }
    let mut page = Page::default();
    match ending {
        Ending::Done => page.line(0, Tone::Good, &args.what.success(scan.facts)),
        Ending::CannotSucceed => page.line(0, Tone::Bad, "Waiting cannot succeed."),
        Ending::TimedOut => page.line(
            0,
            Tone::Bad,
            &format!("Time is up, and {}. A longer --timeout may help.", args.what.lateness()),
        ),
    }
    let details = (ending != Ending::Done).then(|| text::scan(scan).for_stdout());
    print(&[page.for_stdout(), details.unwrap_or_default()].concat())
}
