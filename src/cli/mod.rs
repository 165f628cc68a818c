//! The command line: one file for each command.

mod anonymise;
mod ansible;
mod apply;
mod certs;
mod collect;
mod config;
mod diff;
mod explain;
mod inventory;
mod man;
mod options;
mod output;
mod reopen;
mod reveal;
mod role;
mod rules;
mod runs;
mod scan;
mod shims;
mod sources;
mod stored_report;
mod terminal;
mod verbose;
mod wait;

use std::{
    env,
    io::{self, ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use self::config::Config;
use crate::{
    formats::{mask, program::Program},
    report::page::{Page, Tone},
};

const EXIT_FAILURE: u8 = 1;
const EXIT_USAGE: u8 = 2;
const EXIT_INCOMPLETE: u8 = 3;

/// Finds known failures in an OpenShift cluster, fixes them, proves it, and can undo it.
#[derive(Parser)]
#[command(
    version,
    bin_name = Program.to_string(),
    after_help = format!("Try it without a cluster: {Program} apply --dry-run --demo")
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Defaults and accepted findings [default: ./ocp-fix.toml, or that in $XDG_CONFIG_HOME/ocp-fix]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print each request, SSH round trip and program with its time; -vv also when each starts
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Read a cluster, or files from one, and report what is wrong. Never changes anything
    Scan(scan::Args),
    /// Show what has changed between two reports, snapshots or must-gathers
    Diff(diff::Args),
    /// Scan, then fix
    Apply(apply::Args),
    /// List the runs of `apply`, or show what one did
    Runs(runs::Args),
    /// Finish a run that failed or was stopped
    Resume(reopen::Args),
    /// Take a run back
    Undo(reopen::UndoArgs),
    /// Wait while the cluster makes progress, and fail early when it cannot
    Wait(wait::Args),
    /// Write a snapshot, free of secrets, for `scan --from`
    Collect(collect::Args),
    /// Put the real names back into a text about an anonymised snapshot
    Reveal(reveal::Args),
    /// List every certificate with its days left, or renew or replace some
    Certs(certs::Args),
    /// List the checks, print one's runbook, or find runbooks by a symptom
    Explain(explain::Args),
    /// Show an Ansible inventory as ocp-fix reads it
    Inventory(inventory::Args),
    /// Print the account and the read-only role that `scan` needs on OpenShift 4
    Role(options::CatalogArgs),
    /// Write, lint and test checks of your own
    Rules(rules::Args),
    /// Write the Ansible playbooks that put ocp-fix around openshift-ansible
    Shims(shims::Args),
    /// Write the man pages
    #[command(hide = true)]
    Man(man::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn run() -> Result<ExitCode> {
    let typed = Cli::command().get_matches();
    let config = match typed.subcommand_name() {
        // These have no use for one, and a shell runs the first in whatever folder it starts in.
        Some("completions" | "man" | "shims") => Config::default(),
        _ => Config::load(typed.get_one("config").map(PathBuf::as_path))?,
    };
    let cli = Cli::parse_from(config.complete(env::args_os().collect(), &typed));
    verbose::init(cli.verbose);
    match cli.command {
        Command::Scan(args) => scan::run(&args, &config),
        Command::Apply(args) => apply::run(&args, &config),
        Command::Runs(args) => runs::run(&args),
        Command::Resume(args) => reopen::resume(&args),
        Command::Undo(args) => reopen::undo(&args),
        Command::Wait(args) => wait::run(&args, &config),
        Command::Collect(args) => collect::run(&args, &config),
        Command::Certs(args) => certs::run(&args, &config),
        Command::Explain(args) => explain::run(&args),
        Command::Inventory(args) => inventory::run(&args),
        Command::Role(args) => role::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Diff(args) => diff::run(&args, &config),
        Command::Reveal(args) => reveal::run(&args),
        Command::Shims(args) => shims::run(&args),
        Command::Man(args) => man::run(&args),
        Command::Completions { shell } => completions(shell),
    }
}

/// An error from a command is bad usage. Whatever else goes wrong is part of its report.
pub fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        let mut page = Page::default();
        page.spans(0, &[(Tone::Bad, "error: "), (Tone::Plain, &mask::own(&format!("{error:#}")))]);
        page.tell();
        ExitCode::from(EXIT_USAGE)
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "ocp-fix", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}
