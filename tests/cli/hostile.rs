//! Names that try to be code, secrets in every corner, and input past the limits.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::common::{Ran, Sandbox};

const NAMES: [&str; 5] =
    ["it's", "a b", "$(touch made)", "-oProxyCommand=touch", "\u{1b}]0;title\u{7}`touch made`"];

fn inventory(hosts: serde_json::Value) -> String {
    serde_json::json!({ "nodes": { "hosts": hosts, "vars": { "openshift_release": "3.11" } } })
        .to_string()
}

#[test]
fn a_name_that_is_no_host_name_never_reaches_ssh() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/ssh", "#!/bin/sh\necho \"$@\" >>\"$HOME/called\"\nexit 255\n");
    fs::set_permissions(sandbox.path("bin/ssh"), PermissionsExt::from_mode(0o755)).unwrap();
    let hosts = NAMES.iter().enumerate().flat_map(|(number, name)| {
        [
            (format!("a{number}"), serde_json::json!({ "ansible_host": name })),
            (format!("u{number}"), serde_json::json!({ "ansible_user": name })),
        ]
    });
    sandbox.write(
        "hosts.json",
        inventory(hosts.chain([("plain".to_owned(), serde_json::json!({}))]).collect()),
    );
    let scan: Ran = sandbox
        .command("scan -i hosts.json --fail-on never")
        .env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()))
        .output()
        .unwrap()
        .into();
    scan.exits(3).says("is not a name that can be given to ssh");
    let called = sandbox.read("called");
    assert!(called.lines().count() == 1 && called.ends_with("-- plain\n"), "{called}");
}

#[test]
fn odd_names_are_shown_fixed_and_undone_as_text() {
    let sandbox = Sandbox::new();
    let name = "it's $(touch made) hosts.json";
    let text = inventory(
        NAMES
            .iter()
            .map(|name| {
                (name.replace(']', ""), serde_json::json!({ "openshift_node_group_name": name }))
            })
            .collect(),
    );
    sandbox.write(name, &text);
    let on_inventory = |command: &str| {
        sandbox.run(&format!("{command} --offline -i {}", shlex::try_quote(name).unwrap()))
    };
    let fix = "apply --only node-group-missing --choose node-group=node-config-compute";
    for (command, code) in
        [("scan".to_owned(), 1), (format!("{fix} --dry-run"), 0), (format!("{fix} --yes"), 0)]
    {
        on_inventory(&command)
            .exits(code)
            .says("$(touch made)")
            .never_says("\u{1b}")
            .never_says("\u{7}");
    }
    assert_eq!(sandbox.read(name).matches("node-config-compute").count(), NAMES.len());
    sandbox.run("undo --yes").exits(0).never_says("\u{1b}");
    assert_eq!(sandbox.read(name), text);
    assert!(!sandbox.path("made").exists());
}

#[test]
fn a_secret_in_an_inventory_or_a_log_reaches_no_output_snapshot_or_journal() {
    let sandbox = Sandbox::new();
    let hosts = "[masters]\nM1.example.com ansible_ssh_pass=planted-secret ansible_ssh_extra_args='sshpass -p planted-secret' innocent=planted-elsewhere\n[nodes]\nM1.example.com\n\
        [all:vars]\nopenshift_release=3.11\nhttp_proxy=http://u:planted-secret@proxy\n\
        ansible_ssh_common_args=-o ProxyCommand='sshpass -p planted-elsewhere ssh j'\n\
        openshift_master_identity_providers=[{'bindPassword': 'planted-secret', 'login': true}]\n";
    let log = "TASK [log in] ***\nfatal: [m1]: FAILED! => {\"msg\": \"oc login --token planted-secret at https://u:planted-secret@r with password=planted-secret\"}\n";
    sandbox.write("hosts", hosts).write("install.log", log);
    let run = |command: &str| {
        sandbox.run(&format!("{command} --offline -i hosts --log install.log")).holds_no_secret()
    };
    for format in ["text", "json", "markdown", "html", "junit", "sarif"] {
        run(&format!("scan -o {format}")).exits(1).says("********");
    }
    for command in [
        "collect --file snapshot.json",
        "apply --dry-run",
        "apply --dry-run -o markdown",
        "apply --yes -o json",
    ] {
        run(command).exits(0);
    }
    let journal = fs::read_dir(sandbox.path(".local/state/ocp-fix/runs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for stored in [sandbox.read("snapshot.json"), fs::read_to_string(journal).unwrap()] {
        assert!(stored.contains("M1.example.com") && !stored.contains("planted"), "{stored}");
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let aliases: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    let cases = [
        ("hosts", "[nodes]\nn[1:999999999]\n".to_owned(), "range"),
        ("hosts.yml", format!("a0: &a0 [x]\n{aliases}"), "alias"),
        ("hosts.yml", format!("all: {}{}", "{a: ".repeat(5000), "}".repeat(5000)), "nest"),
    ];
    for (name, text, words) in cases {
        Sandbox::new()
            .write(name, text)
            .run(&format!("scan --offline -i {name}"))
            .exits(1)
            .says(words);
    }
    let sandbox = Sandbox::new();
    fs::File::create(sandbox.path("huge.json")).unwrap().set_len(2 << 30).unwrap();
    sandbox.run("scan --from huge.json").exits(2).says("larger than");
}
