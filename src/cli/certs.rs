use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::{
    EXIT_FAILURE, EXIT_INCOMPLETE,
    apply::{FixArgs, Job},
    config::Config,
    options::{Format, OutputArgs},
    print,
    sources::SourceArgs,
};
use crate::{
    checks::{self, RENEWALS, REPLACEMENT},
    engine::Selection,
    formats::{pki::Supplied, shell},
    model::{Facts, Replacement, Requested},
    report::{Commands, certificates::Listing, json},
};

/// A chain of certificates has a few KiB.
const MAX_PEM_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,
    /// List or renew only those with fewer days left
    #[arg(long, value_name = "DAYS")]
    within: Option<u32>,
    /// Exit with 1 if one that is in use has fewer days left
    #[arg(long, value_name = "DAYS", conflicts_with_all = ["renew", "replace"])]
    fail_within: Option<u32>,
    /// Renew the cluster's own certificates now, one host at a time
    #[arg(long)]
    renew: bool,
    /// Install your own certificate as this file on the masters, or in this Secret
    #[arg(long, value_name = "PLACE", requires_all = ["cert", "key"], conflicts_with_all = ["renew", "within", "new_keys"])]
    replace: Option<String>,
    /// For --replace: the certificate and then its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "replace")]
    cert: Option<PathBuf>,
    /// For --replace: its key, as PEM with no passphrase
    #[arg(long, value_name = "FILE", requires = "replace")]
    key: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With --renew or --replace")]
    fix: FixArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    if args.renew || args.replace.is_some() {
        return change(args, config);
    }
    ensure!(!args.fix.is_used(), "that option is for a change; add --renew or --replace");
    let (facts, _) = args.sources.read(&checks::catalog(&[])?, &Listing::NEEDS.into(), config)?;
    let listing = Listing::of(&facts, args.within);
    print(&match args.output.output {
        Format::Text => listing.page().for_stdout(),
        Format::Json => json::render(listing.json()),
    })?;
    let days = args.fail_within.unwrap_or_default();
    Ok(if Listing::of(&facts, Some(days)).has_one_in_use() {
        ExitCode::from(EXIT_FAILURE)
    } else if listing.is_complete() {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(EXIT_INCOMPLETE)
    })
}

fn change(args: &Args, config: &Config) -> Result<ExitCode> {
    let (consent, replacement) = (args.fix.consent(&args.sources)?, args.replacement()?);
    let catalog = &checks::catalog(&[])?;
    let needs = args.sources.needs(catalog, &Selection::default());
    let (mut facts, mut site) = args.sources.read(catalog, &needs, config)?;
    ensure!(
        !facts.cluster.is_openshift_4,
        "OpenShift 4 renews its own certificates, and ocp-fix changes none there"
    );
    let ids = if replacement.is_some() { &[REPLACEMENT][..] } else { &RENEWALS };
    facts.requested = match replacement {
        Some(replacement) => Requested::replacement(with_known_target(replacement, &facts)?),
        None => {
            ensure!(
                facts.cx().masters_certificates().next().is_some(),
                "no master's certificates were read, so nothing can be signed; name the masters with -i or --master, and check that `scan` reaches them"
            );
            Requested::renewal(facts.cx(), args.within, args.fix.new_keys)
        }
    };
    site.iter_mut().for_each(|site| site.request(facts.requested.clone()));
    let job = Job {
        catalog,
        selection: &Selection {
            only: ids.iter().map(|id| (*id).to_owned()).collect(),
            ..Selection::default()
        },
        facts: &facts,
        site: site.as_ref(),
        consent,
        choices: &[],
        commands: Commands {
            sources: [args.sources.as_typed(), config.as_typed()].concat(),
            request: Some(args.request_as_typed()),
            ..Commands::default()
        },
    };
    args.fix.run(job, &args.output)
}

impl Args {
    fn replacement(&self) -> Result<Option<Replacement>> {
        let (Some(target), Some(certificate), Some(key)) = (&self.replace, &self.cert, &self.key)
        else {
            return Ok(None);
        };
        let supplied = Supplied::vet(&read_pem(certificate)?, &read_pem(key)?, Timestamp::now());
        let supplied =
            supplied.with_context(|| format!("{} cannot be used", certificate.display()))?;
        let absolute = |path| anyhow::Ok(std::path::absolute(path)?.display().to_string());
        Ok(Some(Replacement {
            target: target.clone(),
            certificate_file: absolute(certificate)?,
            key_file: absolute(key)?,
            chain: supplied.chain,
        }))
    }

    fn request_as_typed(&self) -> String {
        let path = |path: &PathBuf| path.display().to_string();
        let values = [
            ("--within", self.within.map(|days| days.to_string())),
            ("--replace", self.replace.clone()),
            ("--cert", self.cert.as_ref().map(path)),
            ("--key", self.key.as_ref().map(path)),
        ];
        let values =
            values.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let flags = [("certs", true), ("--renew", self.renew), ("--new-keys", self.fix.new_keys)];
        shell::join(
            flags
                .into_iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(it, _)| it.to_owned())
                .chain(values),
        )
    }
}

fn with_known_target(replacement: Replacement, facts: &Facts) -> Result<Replacement> {
    let targets = Replacement::targets(facts.cx());
    ensure!(
        targets.contains(&replacement.target),
        "{} is no named certificate, nor the router's or the registry's; of those, this cluster has: {}",
        replacement.target,
        if targets.is_empty() {
            "none that could be read".to_owned()
        } else {
            targets.iter().join(", ")
        }
    );
    Ok(replacement)
}

/// It has to be a file, since `resume` reads it again.
fn read_pem(path: &Path) -> Result<String> {
    let name = path.display();
    let fits = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_PEM_BYTES);
    ensure!(fits, "{name} is not a file of under 1 MiB; check the path");
    fs::read_to_string(path)
        .with_context(|| format!("cannot read {name}; pass PEM, saved as ASCII or UTF-8"))
}
