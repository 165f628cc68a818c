//! Generates the table in `docs/checks.md`. `UPDATE_DOCS=1 cargo test table` rewrites it.

use std::{env, fs, path::Path};

use itertools::Itertools;

use super::testing::CATALOG;
use crate::{
    engine::{Check, Entry, Remediation},
    model::{Facts, Source},
};

const HEADER: &str =
    "| Check | Finds | Sources | Releases | Fix | Proven by |\n|---|---|---|---|---|---|\n";

fn sources(entry: &Entry) -> String {
    // With nothing read, each need names the source that it lacks.
    let needs = entry.check.map(Check::needs).unwrap_or_default();
    let gaps = needs.iter().flat_map(|need| Facts::default().cx().gaps(*need)).collect_vec();
    let is_read = |source: &Source| match source {
        Source::Logs => !entry.remediation.signatures.is_empty() || entry.check.is_none(),
        _ => gaps.iter().any(|gap| gap.subject == source.name()),
    };
    let labels = Source::ALL.into_iter().filter(is_read).map(Source::label).join(", ");
    if labels.is_empty() { "Any".to_owned() } else { labels }
}

fn row(entry: &Entry) -> String {
    let Remediation { id, title, releases, fix, lab, .. } = &entry.remediation;
    let releases = releases.map_or_else(|| "Any".to_owned(), |releases| releases.to_string());
    let proof = match lab.as_ref().map(|lab| &lab.with) {
        Some(Some(stand_in)) => format!("Lab, with {stand_in}"),
        Some(None) => "Lab".to_owned(),
        None => "Fixtures".to_owned(),
    };
    let (sources, fix) = (sources(entry), fix.as_deref().unwrap_or("By hand"));
    format!(
        "| [`{id}`](../remediations/{id}.md) | {title} | {sources} | {releases} | {fix} | {proof} |\n"
    )
}

#[test]
fn the_table_in_the_docs_is_current() {
    let rows = CATALOG.entries().iter().sorted_by_key(|entry| entry.id()).map(row).join("");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/checks.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, table) = page.split_once(HEADER).unwrap();
    let (_, after) = table.split_once("\n## ").unwrap();
    let current = format!("{before}{HEADER}{rows}\n## {after}");
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/checks.md is out of date; run UPDATE_DOCS=1 cargo test table");
}

#[test]
fn a_lab_proof_names_a_test_whose_suite_mentions_the_check() {
    let lab = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lab");
    let files =
        ["suite", "four/suite"].into_iter().filter_map(|suite| fs::read_dir(lab.join(suite)).ok());
    let sources = files.flatten().filter_map(|file| fs::read_to_string(file.ok()?.path()).ok());
    let sources = sources.collect_vec();
    let fixes_of_4 = fs::read_to_string(lab.join("four/fixes.yaml")).unwrap();
    for Entry { remediation, .. } in CATALOG.entries() {
        let Some(proof) = &remediation.lab else { continue };
        let is_its_file = |text: &String| {
            let is_listed = text.contains("LabFix::all()") && fixes_of_4.contains(&remediation.id);
            text.contains(&format!("fn {}()", proof.test))
                && (text.contains(&remediation.id) || is_listed)
        };
        assert!(sources.iter().any(is_its_file), "{}: {}", remediation.id, proof.test);
    }
}
