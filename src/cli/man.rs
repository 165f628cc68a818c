use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to, such as ~/.local/share/man/man1
    dir: PathBuf,
}

pub fn run(Args { dir }: &Args) -> Result<ExitCode> {
    fs::create_dir_all(dir)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), dir))
        .with_context(|| {
            format!("choose another folder, since {} cannot be written", dir.display())
        })?;
    Ok(ExitCode::SUCCESS)
}
