//! A team's own checks: Markdown files with rules or log signatures, from `--remediations`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::Remediation;

pub fn add(all: &mut Vec<Remediation>, folders: &[PathBuf]) -> Result<()> {
    for folder in folders.iter().unique() {
        for file in files_in(folder)? {
            let remediation = read(&file, all).map_err(|error| located(&file, error))?;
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

/// Starts the message with the file and, for a mistake in the YAML, its line and column.
pub fn located(file: &Path, error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(serde_yaml::Error::location) {
        Some(at) => {
            let (line, column) = (at.line(), at.column());
            let message =
                error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
            anyhow!("{}:{line}:{column}: {message}", file.display())
        }
        None => error.context(file.display().to_string()),
    }
}

/// Hidden files are an editor's or a file manager's, and a README is for people.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.is_file() && folder.extension().is_some_and(|it| it == "md") {
        return Ok(vec![folder.to_owned()]);
    }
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
    ensure!(
        is_id(&id),
        "its name is the check's id; rename it with lower-case letters, digits and hyphens"
    );
    if let Some(other) = others.iter().find(|other| other.id == id) {
        let owner = other.file.as_ref().map(|file| file.display().to_string());
        let owner = owner.unwrap_or_else(|| "a built-in check".to_owned());
        bail!("{owner} has the id {id} already; rename the file");
    }
    let remediation = Remediation::parse(&id, &text_of(file)?)?;
    ensure!(
        !remediation.signatures.is_empty() || !remediation.rules.is_empty(),
        "it has no signature and no rule, so it could never be found; add one, such as `signatures: [{{contains: TEXT}}]`"
    );
    Ok(Remediation { file: Some(file.to_owned()), ..remediation })
}

pub fn is_id(id: &str) -> bool {
    crate::formats::pattern!("^[a-z0-9_][a-z0-9_-]*$").is_match(id)
}

pub fn text_of(file: &Path) -> Result<String> {
    let bytes = fs::read(file)?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_garbled, "it is not UTF-8; save it as that");
    Ok(text.into_owned())
}
