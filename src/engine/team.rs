//! A team's own checks: Markdown files with log signatures, from `--remediations`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::Remediation;

pub fn add(all: &mut Vec<Remediation>, folders: &[PathBuf]) -> Result<()> {
    for folder in folders.iter().unique() {
        for file in files_in(folder)? {
            let remediation = read(&file, all).with_context(|| file.display().to_string())?;
            all.push(remediation);
        }
    }
    for remediation in all.iter() {
        let is_unknown = |cause: &&String| !all.iter().any(|other| other.id == **cause);
        if let Some(cause) = remediation.predecessors().find(is_unknown) {
            bail!(
                "{}: there is no check {cause:?}; `ocp-fix explain` lists them",
                remediation.origin()
            );
        }
    }
    Ok(())
}

/// Hidden files are an editor's or a file manager's, and a README is for people.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(folder)?.map_ok(|it| it.path()).try_collect();
    let mut files: Vec<_> =
        list().with_context(|| format!("cannot list the remediations in {}", folder.display()))?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        name.ends_with(".md") && !name.starts_with('.') && name != "readme.md"
    });
    ensure!(
        !files.is_empty(),
        "{} has no ID.md file; name the folder that holds the remediations",
        folder.display()
    );
    files.sort();
    Ok(files)
}

fn read(file: &Path, others: &[Remediation]) -> Result<Remediation> {
    let id = file.file_stem().unwrap_or_default().to_string_lossy();
    let is_plain = |c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
    ensure!(
        id.chars().all(is_plain) && !id.starts_with('-'),
        "its name is the check's id; rename it with lower-case letters, digits and hyphens"
    );
    if let Some(other) = others.iter().find(|other| other.id == id) {
        let owner = other.file.as_ref().map(|file| file.display().to_string());
        let owner = owner.unwrap_or_else(|| "a built-in check".to_owned());
        bail!("{owner} has the id {id} already; rename the file");
    }
    let bytes = fs::read(file)?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_garbled, "it is not UTF-8; save it as that");
    let remediation = Remediation::parse(&id, &text)?;
    ensure!(
        !remediation.signatures.is_empty(),
        "it has no signature, so it could never be found; add one, such as `signatures: [{{contains: TEXT}}]`"
    );
    Ok(Remediation { file: Some(file.to_owned()), ..remediation })
}
