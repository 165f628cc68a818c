use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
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
};

#[derive(clap::Args)]
pub struct Args {
    /// Ask before each fix [default on a terminal]
    #[arg(long, conflicts_with_all = ["yes", "dry_run"])]
    interactive: bool,
    /// Apply the safe fixes, and those named in --only, without asking
    #[arg(short, long, conflicts_with = "dry_run")]
    yes: bool,
    /// Show the plans, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Answer a fix's question, such as admission=keep
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_choice)]
    choose: Vec<(String, String)>,
    /// After the first node, how many to change at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// Go on although this host cannot be read
    #[arg(long, value_name = "HOST")]
    waive: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: OutputArgs<TicketFormat>,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let consent = args.consent()?;
    let catalog = args.catalog.catalog()?;
    let selection = args.selection.selection(&catalog, config)?;
    let settings = args.run.settings(args.batch.into())?;
    // A selection hides nothing from a guard.
    let (facts, site) = args.sources.read(
        &catalog,
        &args.sources.needs(&catalog, &Selection::default()),
        config,
    )?;
    selection.check_hosts(&facts)?;
    let options = args.plan_options(&catalog, &facts)?;

    if consent != Consent::DryRun {
        let mut page = Page::default();
        text::write_sources(&mut page, &facts);
        page.tell();
        settings.stop.catch_signals()?;
    }
    let prompter = Terminal::new(&catalog, consent == Consent::Ask);
    let session = Session {
        site: site.as_ref(),
        catalog: &catalog,
        selection: &selection,
        options,
        consent,
        settings: &settings,
        prompter: &prompter,
    };
    let summary = session.apply(&facts);

    let commands = Commands {
        sources: [args.sources.as_typed(), args.catalog.as_typed(), config.as_typed()].concat(),
        planning: args.planning_as_typed(),
        state_dir: args.run.state.as_typed(),
    };
    let scan = ScanReport {
        catalog: &catalog,
        facts: &facts,
        selection: &selection,
        assessment: &summary.assessment,
        commands: &commands,
    };
    Ok(args.output.conclude(&RunReport {
        summary: &summary,
        scan: Some(scan),
        commands: &commands,
        continues_with: "resume",
        is_dry_run: args.dry_run,
    }))
}

impl Args {
    fn consent(&self) -> Result<Consent> {
        if self.dry_run {
            return Ok(Consent::DryRun);
        }
        ensure!(
            !self.sources.has_paths(),
            "nothing is changed because of a PATH; add --dry-run to see the plans, or name the cluster with -i or --kubeconfig, and a log with --log"
        );
        ensure!(
            !self.sources.is_snapshot(),
            "a snapshot cannot be changed; add --dry-run to see the plans"
        );
        ensure!(
            self.yes || terminal::is_attended(),
            "there is no terminal to ask on; pass --yes or --dry-run"
        );
        Ok(if self.yes { Consent::Given } else { Consent::Ask })
    }

    fn planning_as_typed(&self) -> Vec<String> {
        let choices = self.choose.iter().map(|(name, value)| format!("--choose={name}={value}"));
        let waivers = self.waive.iter().map(|host| format!("--waive={host}"));
        let batch = (self.batch > 1).then(|| format!("--batch={}", self.batch));
        (choices.chain(waivers).chain(batch)).chain(self.selection.subjects_as_typed()).collect()
    }

    fn plan_options(&self, catalog: &Catalog, facts: &Facts) -> Result<PlanOptions> {
        let choices = catalog
            .entries()
            .iter()
            .filter_map(|entry| entry.check)
            .flat_map(|check| check.choices(facts.cx(), &[]))
            .collect_vec();
        for (name, value) in &self.choose {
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
        let waived = self.waive.iter().map(|name| {
            let host = facts.host(name).with_context(|| {
                format!("--waive {name}: no host of this cluster goes by that name")
            })?;
            anyhow::Ok(host.subject().to_owned())
        });
        Ok(PlanOptions {
            choices: self.choose.iter().cloned().collect(),
            waived: waived.try_collect()?,
        })
    }
}

fn parse_choice(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write it like admission=keep")?;
    Ok((name.to_owned(), value.to_owned()))
}
