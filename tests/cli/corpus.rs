//! What real clusters wrote and what people paste, from the folder that `OCP_FIX_CORPUS` names.
//! Each `EXPECTED.tsv` there has a README.

use std::{
    collections::HashMap,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use regex::Regex;
use serde_json::Value;

use crate::common::{Ran, Sandbox};

/// A row of `EXPECTED.tsv`, by column name. A cell that holds `-` is left out.
type Row<'a> = HashMap<&'a str, &'a str>;

fn rows<'a>(table: &'a str, columns: &[&str]) -> Vec<Row<'a>> {
    let mut lines = table.lines().map(|line| line.split('\t'));
    let header: Vec<_> = lines.next().unwrap().collect();
    for column in columns {
        assert!(header.contains(column), "EXPECTED.tsv has no column {column}");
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

/// One of its folders, and that folder's `EXPECTED.tsv`.
fn corpus(name: &str) -> Option<(PathBuf, String)> {
    let Some(corpus) = env::var_os("OCP_FIX_CORPUS").filter(|it| !it.is_empty()) else {
        // The test harness would hide what `eprintln!` prints.
        let note =
            format!("NOT RUN: the corpus test of {name}, because OCP_FIX_CORPUS is not set\n");
        io::stderr().write_all(note.as_bytes()).unwrap();
        return None;
    };
    let folder = std::path::absolute(corpus).unwrap().join(name);
    let table = fs::read_to_string(folder.join("EXPECTED.tsv"))
        .unwrap_or_else(|error| panic!("cannot read EXPECTED.tsv in {folder:?}: {error}"));
    Some((folder, table))
}

/// The patterns are Python's. The only thing that they have and Rust's lack is `^(?=A)(?=B)`.
fn matches(pattern: &str, text: &str) -> bool {
    let parts = pattern.strip_prefix("^(?=").and_then(|it| it.strip_suffix(')')).unwrap_or(pattern);
    parts.split(")(?=").all(|part| Regex::new(&format!("(?is){part}")).unwrap().is_match(text))
}

#[test]
fn each_paste_gets_its_answer_and_the_healthy_ones_are_silent() {
    let Some((folder, table)) = corpus("pastes") else { return };
    let mut failures = Vec::new();
    for row in rows(&table, &["file", "must_show", "must_say", "must_not"]) {
        let (file, sandbox) = (row["file"], Sandbox::new());
        let mut command = sandbox.command(if file.ends_with(".ini") {
            "scan --offline -o json -i"
        } else {
            "scan -o json --log"
        });
        let scan = Ran::from(command.arg(folder.join(file)).output().unwrap());
        let report = scan.json();
        let findings = report["findings"].as_array().unwrap();
        let words = |it: &Value| {
            ["id", "title", "summary", "advice"]
                .map(|key| it[key].as_str().unwrap_or_default())
                .join(" ")
        };
        let is_blamed = |it: &Value| {
            row.get("must_not")
                .is_some_and(|ids| matches(&format!("^(?:{ids})$"), it["id"].as_str().unwrap()))
        };
        let is_right = scan.code == Some(i32::from(!file.starts_with("healthy-")))
            && row.get("must_show").is_none_or(|it| matches(it, &report["findings"].to_string()))
            && row
                .get("must_say")
                .is_none_or(|it| findings.iter().any(|finding| matches(it, &words(finding))))
            && !findings.iter().any(is_blamed);
        failures.extend(
            (!is_right)
                .then(|| format!("{file}: exit {:?} with {}", scan.code, report["findings"])),
        );
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn real_clusters_get_their_verdict_and_their_cause_and_no_false_alarm() {
    let Some((folder, table)) = corpus("openshift4") else { return };
    let rows = rows(&table, &["set", "target", "verdict", "must_match", "must_not_raise"]);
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

#[test]
fn a_fleet_and_an_anonymised_snapshot_have_the_findings_of_each_set() {
    let Some((folder, _)) = corpus("openshift4") else { return };
    let sandbox = Sandbox::new();
    let fleet =
        sandbox.run(&format!("scan -o json --fleet '{}'", folder.display())).exits(1).json();
    let clusters = fleet["clusters"].as_array().unwrap();
    let archives = fs::read_dir(&folder).unwrap().flatten();
    assert_eq!(
        clusters.len(),
        archives.filter(|it| it.path().extension().unwrap() == "xz").count()
    );
    for cluster in clusters {
        let set = format!("'{}/{}.tar.xz'", folder.display(), cluster["name"].as_str().unwrap());
        let alone = sandbox.run(&format!("scan -o json {set}"));
        assert_eq!(cluster["report"]["findings"], alone.json()["findings"], "{set}");

        let collect = sandbox.run(&format!("collect --anonymise --file anonymous.json {set}"));
        collect.says("the findings are the same");
        assert_eq!(crate::anonymise::revealed_findings(&sandbox, ""), alone.findings(), "{set}");
    }
}
