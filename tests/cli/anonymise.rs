//! `collect --anonymise` and `reveal`.

use std::{fs, os::unix::fs::PermissionsExt};

use itertools::Itertools;

use crate::common::{Ran, Sandbox};

const DEMO: &str = include_str!("../../demo/snapshot.json");

/// The findings of the anonymised snapshot `anonymous.json`, with the real names put back.
pub fn revealed_findings(sandbox: &Sandbox, options: &str) -> Vec<String> {
    sandbox.write(
        "report.json",
        sandbox.run(&format!("scan --from anonymous.json -o json {options}")).stdout,
    );
    sandbox.run("reveal report.json").exits(0).findings()
}

fn anonymise(sandbox: &Sandbox, options: &str) -> Ran {
    sandbox.run(&format!("collect --anonymise --file anonymous.json {options}"))
}

#[test]
fn the_names_go_and_the_findings_stay() {
    let sandbox = Sandbox::new();
    let named = DEMO
        .replace("node2.e", "paysrv2.e")
        .replace("node3", "zorbdb3")
        .replace("NODE3", "ZORBDB3");
    sandbox.write("real.json", named);
    anonymise(&sandbox, "--from real.json")
        .exits(0)
        .says("the findings are the same")
        .says("--hide: etcd, master, node.");
    let first = sandbox.read("anonymous.json");
    for real in ["paysrv", "zorbdb", "example.com", "192.0.2."] {
        assert!(!first.to_lowercase().contains(real), "{real}");
    }
    for options in ["", "--upgrade-to 3.11"] {
        let real = sandbox.run(&format!("scan --from real.json -o json {options}")).findings();
        assert!(real.iter().contains(&"uppercase-node-cn zorbdb3.example.com".to_owned()));
        assert_eq!(revealed_findings(&sandbox, options), real);
    }
    let mapping = sandbox.path(".local/state/ocp-fix/mapping.json");
    assert_eq!(fs::metadata(mapping).unwrap().permissions().mode() & 0o777, 0o600);

    anonymise(&sandbox, "--from real.json").exits(0);
    assert!(sandbox.read("anonymous.json") == first, "two snapshots can be compared");
    anonymise(&sandbox, "--from real.json --mapping other.json --keep paysrv").exits(0);
    assert!(
        sandbox.read("anonymous.json") != first
            && sandbox.read("anonymous.json").contains("paysrv2.")
    );
}

#[test]
fn nothing_is_written_if_a_finding_would_change_or_the_mapping_be_lost() {
    let sandbox = Sandbox::new();
    anonymise(&sandbox, "--demo --hide calico")
        .exits(2)
        .says("calico-ds-ready-missing")
        .says("nothing was written");
    anonymise(&sandbox, "--demo --mapping anonymous.json").exits(2).says("--file is the mapping");
    sandbox.write("notes.txt", "mine");
    anonymise(&sandbox, "--demo --mapping notes.txt").exits(2).says("no mapping of ocp-fix");
    assert!(!sandbox.path("anonymous.json").exists() && sandbox.read("notes.txt") == "mine");
}
