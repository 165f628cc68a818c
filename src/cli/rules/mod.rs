//! `rules`: the tools for writing a team's own checks.

mod case;

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use itertools::Itertools;

use self::case::Case;
use super::{EXIT_FAILURE, options::CatalogArgs, print};
use crate::{
    checks,
    engine::{Catalog, Entry, Remediation, team},
    formats::{program::Program, shell},
    report::{
        count,
        page::{Page, Tone},
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a runbook with an example rule, and its test cases
    New {
        /// The id of the check, such as widget-paused
        id: String,
        /// The folder of your checks
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Look for mistakes in your checks, without running them
    Check(Folders),
    /// Run each check's cases from ID.test.yaml
    Test(Folders),
    /// Print the JSON Schema of a runbook's front matter
    Schema,
}

#[derive(clap::Args)]
struct Folders {
    /// Folders of checks, or single ID.md files [default: --remediations, or this folder]
    #[arg(value_name = "PATH")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    match &args.command {
        Command::New { id, folder } => scaffold(id, folder),
        Command::Check(folders) => check(&folders.catalog()?),
        Command::Test(folders) => test(&folders.catalog()?),
        Command::Schema => print(&Remediation::schema()).map(|()| ExitCode::SUCCESS),
    }
}

impl Folders {
    fn catalog(&self) -> Result<Catalog> {
        let all = [&self.folders[..], &self.catalog.remediations].concat();
        checks::catalog(&if all.is_empty() { vec![".".into()] } else { all })
    }
}

/// Each of the team's checks, with the file of its cases.
fn own_checks(catalog: &Catalog) -> impl Iterator<Item = (&Entry, PathBuf)> {
    let entries = catalog.entries().iter().sorted_by_key(|entry| entry.id());
    entries.filter_map(|it| Some((it, it.remediation.file.as_ref()?.with_extension("test.yaml"))))
}

fn scaffold(id: &str, folder: &Path) -> Result<ExitCode> {
    ensure!(team::is_id(id), "write the id with lower-case letters, digits and hyphens");
    ensure!(checks::catalog(&[])?.get(id).is_err(), "{id} is a built-in check; choose another id");
    let files =
        [("md", include_str!("example.md")), ("test.yaml", include_str!("example.test.yaml"))];
    let files = files.map(|(extension, text)| (folder.join(format!("{id}.{extension}")), text));
    for (path, _) in &files {
        ensure!(!path.exists(), "{} exists already; choose another id", path.display());
    }
    for (path, text) in &files {
        (fs::create_dir_all(folder).and_then(|()| File::create_new(path)))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        print(&format!("Wrote {}\n", path.display()))?;
    }
    let folder = shell::join([folder.display().to_string()]);
    print(&format!("Next: edit both, then run {Program} rules test {folder}\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// A mistake has stopped the loading already. What is left is advice.
fn check(catalog: &Catalog) -> Result<ExitCode> {
    let mut page = Page::default();
    for (Entry { remediation, .. }, cases) in own_checks(catalog) {
        page.spans(0, &[(Tone::Good, "ok  "), (Tone::Plain, &remediation.origin())]);
        let has_silent_fix =
            remediation.rules.iter().any(|it| !it.steps.is_empty() && it.impact.is_none());
        let advice = [
            (!cases.exists(), format!("it has no cases; write {}", cases.display())),
            (has_silent_fix, "a rule has steps and no `impact`; say what follows from them".into()),
            (
                remediation.runbook.trim().is_empty(),
                "it has no text; say how to fix it by hand".into(),
            ),
        ];
        for (_, text) in advice.iter().filter(|(applies, _)| *applies) {
            page.prose(4, Tone::Caution, text);
        }
    }
    print(&page.for_stdout())?;
    Ok(ExitCode::SUCCESS)
}

fn test(catalog: &Catalog) -> Result<ExitCode> {
    let (mut page, mut passed, mut failed) = (Page::default(), 0, 0);
    for (entry, file) in own_checks(catalog) {
        page.line(0, Tone::Strong, entry.id());
        let cases = if file.exists() { Case::read_all(&file)? } else { Vec::new() };
        let folder = file.parent().unwrap_or(&file);
        let results = cases.iter().map(|case| (&*case.name, case.run(catalog, entry, folder)));
        let missing = [("a failing case", false), ("a look-alike", true)].into_iter();
        let missing = missing
            .filter(|(_, is_silent)| cases.iter().all(|it| it.finds.is_empty() != *is_silent));
        let missing =
            missing.map(|(what, _)| (what, Err(anyhow::anyhow!("{} has none", file.display()))));
        for (name, result) in results.chain(missing) {
            let (tone, word, counter) = match result {
                Ok(_) => (Tone::Good, "ok      ", &mut passed),
                Err(_) => (Tone::Bad, "FAILED  ", &mut failed),
            };
            *counter += 1;
            page.spans(2, &[(tone, word), (Tone::Plain, name)]);
            match result {
                Ok(lines) => lines.iter().for_each(|line| page.line(10, Tone::Faint, line)),
                Err(error) => page.line(10, Tone::Plain, &format!("{error:#}")),
            }
        }
    }
    page.gap();
    page.line(0, Tone::Strong, &format!("{} passed, {failed} failed.", count(passed, "case")));
    print(&page.for_stdout())?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::from(EXIT_FAILURE) })
}
