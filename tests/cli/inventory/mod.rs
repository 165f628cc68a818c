//! `ocp-fix inventory`, alone and against `ansible-inventory`.

mod generator;

use std::fs;
use std::path::Path;
use std::process::Output;

use assert_cmd::Command;
use generator::Generator;
use serde_json::{Value, json};
use tempfile::TempDir;

fn list(mut command: Command, folder: &Path, sources: &[&str]) -> Output {
    let sources = sources.iter().flat_map(|source| ["-i", source]);
    command.current_dir(folder).args(sources).arg("--list");
    command.output().expect("the program runs")
}

fn ocp_fix() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ocp-fix"));
    command.arg("inventory");
    command
}

fn ansible() -> Command {
    let mut command = Command::new("ansible-inventory");
    command.env("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true").env("LC_ALL", "C.UTF-8");
    command
}

fn printed(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("JSON")
}

/// `write` fills a folder and names the sources in it. INVENTORY_SEEDS asks for a longer search.
fn agrees_with_ansible(write: impl Fn(&mut Generator) -> Vec<&'static str>) {
    let seeds =
        std::env::var("INVENTORY_SEEDS").map_or(4, |count| count.parse().expect("a number"));
    for seed in 0..seeds {
        let folder = TempDir::new().expect("a temporary folder");
        let sources = write(&mut Generator::new(seed, folder.path()));
        let ours = printed(&list(ocp_fix(), folder.path(), &sources));
        let theirs = printed(&list(ansible(), folder.path(), &sources));
        assert_eq!(ours, theirs, "seed {seed}, kept in {}", folder.keep().display());
    }
}

#[test]
fn lists_an_inventory_with_secrets_masked() {
    let folder = TempDir::new().unwrap();
    let text = "[nodes]\nn[1:2]\n[nodes:vars]\noreg_auth_password=hunter2\n";
    fs::write(folder.path().join("hosts"), text).unwrap();
    let variables = json!({"oreg_auth_password": "********"});
    let expected = json!({
        "_meta": {"hostvars": {"n1": variables, "n2": variables}},
        "all": {"children": ["ungrouped", "nodes"]},
        "nodes": {"hosts": ["n1", "n2"]},
    });
    assert_eq!(printed(&list(ocp_fix(), folder.path(), &["hosts"])), expected);
}

#[test]
fn a_missing_or_broken_inventory_is_exit_2() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("broken"), "[g]\n[g:vars]\na: 1\n").unwrap();
    for (source, message) in [("absent", "does not exist"), ("broken", "broken:3")] {
        let output = list(ocp_fix(), folder.path(), &[source]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message));
    }
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn ini_agrees() {
    agrees_with_ansible(|generator| vec![generator.ini("hosts")]);
    agrees_with_ansible(|generator| vec![generator.ini("ini-in-disguise.yaml")]);
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn yaml_and_json_agree() {
    agrees_with_ansible(|generator| vec![generator.yaml("hosts.yml")]);
    agrees_with_ansible(|generator| vec![generator.json("hosts.json")]);
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn a_script_agrees() {
    agrees_with_ansible(|generator| vec![generator.script("hosts.sh")]);
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn a_folder_agrees() {
    agrees_with_ansible(|generator| {
        generator.ini("all/10-static");
        generator.ini("all/ignored.ini");
        generator.yaml("all/20-more/hosts.yaml");
        generator.script("all/30-cloud.sh");
        generator.vars_folders("all");
        vec!["all"]
    });
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn several_sources_with_their_own_variables_agree() {
    agrees_with_ansible(|generator| {
        generator.vars_folders("a");
        generator.vars_folders("b");
        vec![generator.yaml("b/hosts"), generator.ini("a/hosts.ini"), "x,n1:23"]
    });
}

#[test]
#[ignore = "needs ansible-inventory; tests/run runs it"]
fn both_reject_the_same_files() {
    let folder = TempDir::new().unwrap();
    for text in [
        "[g:vars]\na=1",
        "[g:children]\nf",
        "[g]\n[g:vars]\na: 1",
        "h a='b",
        "h a",
        "[a b]",
        "h[01:100]",
        "\u{feff}[g]",
    ] {
        fs::write(folder.path().join("hosts.ini"), text).unwrap();
        for command in [ocp_fix(), ansible()] {
            assert!(!list(command, folder.path(), &["hosts.ini"]).status.success(), "{text}");
        }
    }
}
