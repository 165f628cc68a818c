use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, File, include_dir};
use itertools::Itertools;

use super::{
    output::{self, Mode},
    print,
};
use crate::{
    formats::shell,
    report::{
        count,
        page::{Page, Tone},
    },
};

static SHIMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/playbook-shims");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to, which is made if need be
    dir: PathBuf,
    /// Overwrite files that differ, and lose any edits to them
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut outdated = Vec::new();
    let mut differing = Vec::new();
    for file in files(&SHIMS) {
        let path = args.dir.join(file.path());
        match fs::read(&path) {
            Ok(content) if content == file.contents() => continue,
            Ok(_) => differing.push(file.path().display()),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error).with_context(|| cannot_use(&path)),
        }
        outdated.push((path, file.contents()));
    }
    ensure!(
        args.force || differing.is_empty(),
        "nothing was written, because these were edited or come from another version: {}; \
         choose another folder, or overwrite them with --force",
        differing.iter().join(", ")
    );
    for (path, content) in &outdated {
        write(path, content).with_context(|| cannot_use(path))?;
    }

    let mut page = Page::default();
    let (written, dir) = (count(outdated.len(), "file"), args.dir.display());
    let outcome = if outdated.is_empty() {
        format!("{dir} is up to date.")
    } else {
        format!("Wrote {written} to {dir}.")
    };
    page.line(0, Tone::Plain, &outcome);
    let preflight = shell::quote(&args.dir.join("preflight.yml").to_string_lossy());
    let next = format!("Next: ansible-playbook -i INVENTORY {preflight}");
    page.line(0, Tone::Plain, &next);
    print(&page.for_stdout())?;
    Ok(ExitCode::SUCCESS)
}

fn files<'a>(dir: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    dir.files().chain(dir.dirs().flat_map(files)).collect()
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Embedded files have no modes.
    let mode = if content.starts_with(b"#!") { Mode::Executable } else { Mode::Data };
    output::write(path, mode, |file| file.write_all(content))
}

fn cannot_use(path: &Path) -> String {
    format!("choose another folder, since {} cannot be written", path.display())
}
