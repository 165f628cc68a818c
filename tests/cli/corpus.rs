//! Must-gathers and Insights archives that real clusters wrote, from the folder that `OCP_FIX_CORPUS` names.
//! `openshift4/README.md` in that folder describes `EXPECTED.tsv`.

use std::{
    collections::HashMap,
    env, fs,
    io::{self, Write},
    path::Path,
};

use regex::Regex;

use crate::common::{Ran, Sandbox};

/// A row of `EXPECTED.tsv`, by column name. A cell that holds `-` is left out.
type Row<'a> = HashMap<&'a str, &'a str>;

fn rows(table: &str) -> Vec<Row<'_>> {
    let mut lines = table.lines().map(|line| line.split('\t'));
    let header: Vec<_> = lines.next().unwrap().collect();
    for column in ["set", "target", "verdict", "must_match", "must_not_raise"] {
        assert!(header.contains(&column), "EXPECTED.tsv has no column {column}");
    }
    lines
        .map(|cells| header.iter().copied().zip(cells).filter(|(_, cell)| *cell != "-").collect())
        .collect()
}

fn scan(folder: &Path, row: &Row) -> Ran {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("scan --offline -o json --from");
    command.arg(folder.join(format!("{}.tar.xz", row["set"])));
    if let Some(target) = row.get("target") {
        command.args(["--upgrade-to", target]);
    }
    command.output().unwrap().into()
}

fn mismatches(scan: &Ran, row: &Row) -> Vec<String> {
    if !matches!(scan.code, Some(0 | 1 | 3)) {
        return vec![format!("exit code {:?}: {}", scan.code, scan.stderr.trim())];
    }
    let report = scan.json();
    let mut found = Vec::new();
    if !report["cluster"]["release"].is_string() {
        found.push("no release was found".to_owned());
    }
    if let Some(pattern) = row.get("must_match")
        && !Regex::new(&format!("(?i){pattern}")).unwrap().is_match(&report["findings"].to_string())
    {
        found.push(format!("no finding matches {pattern}"));
    }
    if let Some(pattern) = row.get("must_not_raise") {
        let forbidden = Regex::new(&format!("^(?:{pattern})$")).unwrap();
        for finding in report["findings"].as_array().unwrap() {
            if finding["severity"] != "info" && forbidden.is_match(finding["id"].as_str().unwrap())
            {
                found.push(format!("false alarm {} for {}", finding["id"], finding["subject"]));
            }
        }
    }
    if let Some(allowed) = row.get("verdict") {
        let verdict = report["upgrade"]["verdict"].as_str().unwrap_or("missing");
        if !allowed.split('|').any(|it| it == verdict) {
            found.push(format!("the verdict is {verdict}, not {allowed}"));
        }
    }
    found
}

#[test]
fn real_clusters_get_their_verdict_and_their_cause_and_no_false_alarm() {
    let Some(corpus) = env::var_os("OCP_FIX_CORPUS").filter(|it| !it.is_empty()) else {
        // The test harness would hide what `eprintln!` prints.
        let notice = b"NOT RUN: the corpus test, because OCP_FIX_CORPUS is not set\n";
        return io::stderr().write_all(notice).unwrap();
    };
    let folder = std::path::absolute(corpus).unwrap().join("openshift4");
    let table = fs::read_to_string(folder.join("EXPECTED.tsv"))
        .unwrap_or_else(|error| panic!("cannot read EXPECTED.tsv in {folder:?}: {error}"));
    let rows = rows(&table);
    assert!(!rows.is_empty(), "EXPECTED.tsv has no rows");

    let mut failures = Vec::new();
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(set) = name.strip_suffix(".tar.xz")
            && !rows.iter().any(|row| row["set"] == set)
        {
            failures.push(format!("{set}: it has no row in EXPECTED.tsv"));
        }
    }
    for row in &rows {
        let (set, target) = (row["set"], row.get("target").unwrap_or(&"none"));
        for mismatch in mismatches(&scan(&folder, row), row) {
            failures.push(format!("{set}, target {target}: {mismatch}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
