//! Names the embedded folders for Cargo, and lists the words that `collect --anonymise` must keep.

use std::{collections::BTreeSet, env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut words = BTreeSet::new();
    for folder in ["remediations", "playbook-shims", "src"] {
        println!("cargo::rerun-if-changed={folder}");
        add_words_in(Path::new(folder), &mut words)?;
    }
    let list = words.into_iter().collect::<Vec<_>>().join("\n");
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("vocabulary.txt"), list)
}

/// A check can depend only on a word that its code or its runbook has. Tests and comments do not count.
fn add_words_in(path: &Path, words: &mut BTreeSet<String>) -> io::Result<()> {
    if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("test")) {
        return Ok(());
    }
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| add_words_in(&entry?.path(), words));
    }
    let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        // In a pattern, `\bnode` has the word `node`.
        let without_escapes = line.split('\\').skip(1).filter_map(|rest| rest.get(1..));
        for word in without_escapes
            .chain([line])
            .flat_map(|it| it.split(|c: char| !c.is_ascii_alphabetic()))
        {
            let starts = word.match_indices(char::is_uppercase).map(|(at, _)| at);
            let bounds: Vec<_> = [0].into_iter().chain(starts).chain([word.len()]).collect();
            let parts = bounds.windows(2).map(|part| &word[part[0]..part[1]]);
            words.extend(parts.chain([word]).filter(|it| it.len() > 2).map(str::to_lowercase));
        }
    }
    Ok(())
}
