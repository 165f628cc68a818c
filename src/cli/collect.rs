use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use super::{
    EXIT_INCOMPLETE,
    anonymise::AnonymiseArgs,
    config::Config,
    options::CatalogArgs,
    output::{self, Mode},
    sources::SourceArgs,
};
use crate::{
    engine::{Selection, assess},
    report::{
        page::{Page, Tone},
        text,
    },
    sources::{input, snapshot},
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the snapshot
    #[arg(long)]
    file: PathBuf,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    sharing: AnonymiseArgs,
}

pub fn run(args: &Args, config: &Config) -> Result<ExitCode> {
    let cannot_write = |error| {
        anyhow!(
            "cannot write {}: {error}; check the folder and its free space",
            args.file.display()
        )
    };
    args.ensure_outside_inventory(&output::resolve(&args.file).map_err(cannot_write)?)?;
    args.ensure_replaces_no_input(config)?;
    let mapping = args.sharing.mapping.path().ok().and_then(|it| output::resolve(&it).ok());
    ensure!(
        mapping != output::resolve(&args.file).ok(),
        "--file is the mapping; choose another path"
    );

    let (catalog, everything) = (args.catalog.catalog()?, Selection::default());
    let (facts, _) =
        args.sources.read(&catalog, &catalog.needs_with_verdict(&everything), config)?;
    let snapshot = snapshot::of(&facts)?;
    let (snapshot, remark) = match args.sharing.anonymise {
        true => args.sharing.apply(&catalog, &facts, &snapshot)?,
        false => (snapshot, "It holds names and addresses, and no keys or passwords.".to_owned()),
    };
    output::write(&args.file, Mode::Data, |file| writeln!(file, "{snapshot:#}"))
        .map_err(cannot_write)?;

    let assessment = assess(&catalog, &facts, &everything);
    let mut page = Page::default();
    text::write_sources(&mut page, &facts);
    text::write_not_checked(&mut page, &assessment);
    page.gap();
    page.prose(0, Tone::Plain, &format!("Wrote {}. {remark}", args.file.display()));
    page.tell();
    Ok(if assessment.is_complete() { ExitCode::SUCCESS } else { ExitCode::from(EXIT_INCOMPLETE) })
}

impl Args {
    /// Ansible would read even a new file there as a part of the inventory.
    fn ensure_outside_inventory(&self, resolved: &Path) -> Result<()> {
        for folder in self.sources.inventory_folders() {
            ensure!(
                !folder.canonicalize().is_ok_and(|folder| resolved.starts_with(folder)),
                "--file {} is in the inventory's folder {}; choose another path",
                self.file.display(),
                folder.display()
            );
        }
        Ok(())
    }

    /// Compares inodes, so that no link hides an input.
    fn ensure_replaces_no_input(&self, config: &Config) -> Result<()> {
        let Some(inode) = inode_of_file(&self.file) else {
            return Ok(());
        };
        let mut inputs = self.sources.paths();
        inputs.extend(config.path.iter().chain(&self.catalog.remediations).cloned());
        // An older snapshot is an input only if an option names it.
        if !input::is_snapshot(&self.file) {
            let walks = inputs.iter().flat_map(|path| WalkDir::new(path).follow_links(true));
            let in_folders: Vec<_> = walks.flatten().map(|entry| entry.into_path()).collect();
            inputs.extend(in_folders);
            inputs.extend(self.sources.referenced_files());
        }
        for input in inputs.into_iter().chain(self.sources.given_files()) {
            ensure!(
                inode_of_file(&input) != Some(inode),
                "--file {} would replace the input {}; choose another path",
                self.file.display(),
                input.display()
            );
        }
        Ok(())
    }
}

/// With its device. `None` for anything but a regular file.
fn inode_of_file(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()))
}
