use std::{collections::BTreeSet, process::ExitCode};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use super::{
    config::Config,
    options::{CatalogArgs, OutputArgs, RunArgs, SelectionArgs, TicketFormat},
    sources::SourceArgs,
    terminal::{self, Terminal},
};
use crate::{
    apply::{Consent, Session},
    engine::{Catalog, PlanOptions, Selection},
    model::Facts,
    report::{Commands, RunReport, ScanReport, page::Page, text},
    sources::Site,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fix: FixArgs,
    /// Answer a fix's question, such as admission=keep
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_choice)]
    choose: Vec<(String, String)>,
    #[command(flatten)]
    output: OutputArgs<TicketFormat>,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

/// The options of each command that makes fixes.
#[derive(clap::Args)]
pub struct FixArgs {
    /// Ask before each fix [default on a terminal]
    #[arg(long, conflicts_with_all = ["yes", "dry_run"])]
    interactive: bool,
    /// Apply the safe fixes, and those named in --only, without asking
    #[arg(short, long, conflicts_with = "dry_run")]
    yes: bool,
    /// Show the plans, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Give each certificate that is renewed a new key too
    #[arg(long)]
    pub new_keys: bool,
    /// After the first node, how many to change at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// Go on although this host cannot be read
    #[arg(long, value_name = "HOST")]
    waive: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
}

/// The fixes that a command is about to offer.
pub struct Job<'a> {
    pub catalog: &'a Catalog,
    pub selection: &'a Selection,
    pub facts: &'a Facts,
    pub site: Option<&'a Site>,
    pub consent: Consent,
    pub choices: &'a [(String, String)],
    pub commands: Commands,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let consent = args.fix.consent(&args.sources)?;
    let catalog = &args.catalog.catalog()?;
    let selection = &args.selection.selection(catalog, config)?;
    // A selection hides nothing from a guard.
    let needs = args.sources.needs(catalog, &Selection::default());
    let (facts, site) = &args.sources.read(catalog, &needs, config)?;
    selection.check_hosts(facts)?;
    check_choices(&args.choose, catalog, facts)?;
    let choices = args.choose.iter().map(|(name, value)| format!("--choose={name}={value}"));
    let commands = Commands {
        sources: [args.sources.as_typed(), args.catalog.as_typed(), config.as_typed()].concat(),
        planning: choices
            .chain(args.fix.as_typed())
            .chain(args.selection.subjects_as_typed())
            .collect(),
        ..Commands::default()
    };
    let (site, choices) = (site.as_ref(), &args.choose);
    args.fix.run(Job { catalog, selection, facts, site, consent, choices, commands }, &args.output)
}

impl FixArgs {
    pub fn consent(&self, sources: &SourceArgs) -> Result<Consent> {
        if self.dry_run {
            return Ok(Consent::DryRun);
        }
        ensure!(
            !sources.has_paths(),
            "nothing is changed because of a PATH; add --dry-run to see the plans, or name the cluster with -i or --kubeconfig, and a log with --log"
        );
        ensure!(
            !sources.is_snapshot(),
            "a snapshot cannot be changed; add --dry-run to see the plans"
        );
        ensure!(
            self.yes || terminal::is_attended(),
            "there is no terminal to ask on; pass --yes or --dry-run"
        );
        Ok(if self.yes { Consent::Given } else { Consent::Ask })
    }

    /// Whether an option was typed that only makes sense with a fix.
    pub fn is_used(&self) -> bool {
        self.interactive || self.yes || self.dry_run || self.new_keys || !self.waive.is_empty()
    }

    pub fn run<F>(&self, job: Job, output: &OutputArgs<F>) -> Result<ExitCode>
    where
        F: ValueEnum + Send + Sync + Into<TicketFormat>,
    {
        let Job { catalog, selection, facts, site, consent, choices, commands } = job;
        let settings = &self.run.settings(self.batch.into())?;
        let choices = choices.iter().cloned().collect();
        let options = PlanOptions { choices, waived: self.waived(facts)?, new_keys: self.new_keys };
        if consent != Consent::DryRun {
            let mut page = Page::default();
            text::write_sources(&mut page, facts);
            page.tell();
            settings.stop.catch_signals()?;
        }
        let prompter = &Terminal::new(catalog, consent == Consent::Ask);
        let session = Session { site, catalog, selection, options, consent, settings, prompter };
        let summary = &session.apply(facts);

        let commands = &Commands { state_dir: self.run.state.as_typed(), ..commands };
        let assessment = &summary.assessment;
        Ok(output.conclude(&RunReport {
            summary,
            scan: Some(ScanReport { catalog, facts, selection, assessment, commands }),
            commands,
            continues_with: "resume",
            is_dry_run: self.dry_run,
        }))
    }

    fn as_typed(&self) -> impl Iterator<Item = String> {
        let waivers = self.waive.iter().map(|host| format!("--waive={host}"));
        let batch = (self.batch > 1).then(|| format!("--batch={}", self.batch));
        waivers.chain(batch).chain(self.new_keys.then(|| "--new-keys".to_owned()))
    }

    fn waived(&self, facts: &Facts) -> Result<BTreeSet<String>> {
        let subject = |name: &String| {
            let host = facts.host(name).with_context(|| {
                format!("--waive {name}: no host of this cluster goes by that name")
            })?;
            Ok(host.subject().to_owned())
        };
        self.waive.iter().map(subject).collect()
    }
}

fn check_choices(chosen: &[(String, String)], catalog: &Catalog, facts: &Facts) -> Result<()> {
    let checks = catalog.entries().iter().filter_map(|entry| entry.check);
    let choices = checks.flat_map(|check| check.choices(facts.cx(), &[])).collect_vec();
    for (name, value) in chosen {
        let choice = choices.iter().find(|choice| choice.name == name).with_context(|| {
            format!(
                "no fix has a choice {name:?}; there are: {}",
                choices.iter().map(|choice| choice.name).unique().join(", ")
            )
        })?;
        let mut values = choice.values.iter().map(|(value, _)| value);
        ensure!(
            values.clone().contains(value),
            "{name} cannot be {value:?}; it can be: {}",
            values.join(", ")
        );
    }
    Ok(())
}

fn parse_choice(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write it like admission=keep")?;
    Ok((name.to_owned(), value.to_owned()))
}
