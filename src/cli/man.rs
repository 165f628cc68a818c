use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_mangen::Man;

use super::{
    Cli,
    output::{self, Mode},
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to, such as ~/.local/share/man/man1
    dir: PathBuf,
}

pub fn run(Args { dir }: &Args) -> Result<ExitCode> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    fs::create_dir_all(dir).and_then(|()| write_pages(&command, dir)).with_context(|| {
        format!("choose another folder, since {} cannot be written", dir.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

fn write_pages(command: &Command, dir: &Path) -> io::Result<()> {
    let page = Man::new(command.clone());
    output::write(&dir.join(page.get_filename()), Mode::Data, |file| page.render(file))?;
    let mut subcommands = command.get_subcommands().filter(|it| !it.is_hide_set());
    subcommands.try_for_each(|subcommand| write_pages(subcommand, dir))
}
