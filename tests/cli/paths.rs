//! PATH arguments: what each is taken for, and what they may never lead to.

use std::{
    fs,
    io::{Cursor, Write},
    os::unix::fs::{PermissionsExt, symlink},
};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use crate::common::{Ran, Sandbox};

const LOG: &str = "Oct 10 03:40:32 n1.test origin-node[5]: E1010 03:40:32.3 5 status.go:106] \
    nodes \"n1.test\" is forbidden: node N1.Test cannot modify node n1.test\n";
const LOCKOUT: &str = "uppercase-node-cn n1.test";
const INVENTORY: &str = "[OSEv3:children]\nmasters\nnodes\netcd\n[OSEv3:vars]\n\
    openshift_deployment_type=origin\n[masters]\nm1.test\n[etcd]\nm1.test\n[nodes]\nm1.test\nn1.test\n";
const YAML_INVENTORY: &str = "OSEv3:\n  children:\n    masters:\n      hosts:\n        m1.test:\n";
const MASTER: &str = "kind: MasterConfig\nservingInfo:\n  bindAddress: 0.0.0.0:8443\n\
    admissionConfig:\n  pluginConfig:\n    NodeRestriction:\n      configuration:\n        disable: true\n";
const NODE: &str = "kind: NodeConfig\nnodeName: n1.test\nmasterKubeConfig: node.kubeconfig\n";
const KUBECONFIG: &str =
    "apiVersion: v1\nclusters: []\nusers:\n- name: a\n  user: {token: planted-secret}\n";
const KEY: &str =
    "-----BEGIN RSA PRIVATE KEY-----\nMIIEplanted-secret\n-----END RSA PRIVATE KEY-----\n";
const SCREENSHOT: &[u8] = b"\x89PNG\r\n\x1a\n\0\0";
const VERSION_FILE: &str =
    "mg/image/cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml";
const VERSION: &str = "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata: {name: version}\nspec: {clusterID: a}\n";

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn nodes_of_3() -> String {
    let node = json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1.test"},
        "status": {"nodeInfo": {"kubeletVersion": "v1.10.0+b81c8f8"}, "conditions": [{"type": "Ready", "status": "True"}]},
    });
    format!("{:#}", json!({"apiVersion": "v1", "items": [node], "kind": "List"}))
}

/// Each as `path kind`, with ` unread` if it was not read.
fn inputs(ran: &Ran) -> Vec<String> {
    let describe = |it: &serde_json::Value| {
        let unread = if it["read"] == true { "" } else { " unread" };
        format!("{} {}{unread}", it["path"].as_str().unwrap(), it["kind"].as_str().unwrap())
    };
    ran.json()["inputs"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_content_decides_what_a_file_is() {
    let utf_16: Vec<u8> =
        format!("\u{feff}{INVENTORY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ticket = format!("It fails with this inventory:\n```\n{INVENTORY}```\n");
    let json_lines = "{\"level\":\"info\"}\n{\"level\":\"info\"}\n";
    for (bytes, kind) in [
        (LOG.as_bytes(), "log"),
        (&gzip(LOG.as_bytes()), "log"),
        (ticket.as_bytes(), "log"),
        (json_lines.as_bytes(), "log"),
        (b"{\"failed\": true, \"msg\": \"no\"}", "log"),
        (INVENTORY.as_bytes(), "inventory"),
        (&utf_16, "inventory"),
        (YAML_INVENTORY.as_bytes(), "inventory"),
        (MASTER.as_bytes(), "master_config"),
        (NODE.as_bytes(), "node_config"),
        (nodes_of_3().as_bytes(), "oc_output"),
        (include_bytes!("../../demo/snapshot.json"), "snapshot"),
    ] {
        let sandbox = Sandbox::new();
        let ran = sandbox.write("a.txt", bytes).run("scan -o json a.txt");
        assert_eq!(inputs(&ran), [format!("a.txt {kind}")]);
        assert_eq!(ran.json()["complete"], true, "{}", ran.stdout);
        let piped: Ran =
            sandbox.command("scan -o json -").write_stdin(bytes).output().unwrap().into();
        assert_eq!(inputs(&piped), [format!("stdin {kind}")]);
    }
}

#[test]
fn a_path_that_is_not_understood_says_so_and_is_never_clean() {
    let nodes = nodes_of_3();
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {error: planted-secret}\n";
    for (bytes, words) in [
        (KUBECONFIG.as_bytes(), "a kubeconfig"),
        (KEY.as_bytes(), "a private key"),
        (secret.as_bytes(), "Secrets, which are never read"),
        (b"apiVersion: v1\nbaseDomain: a\npullSecret: planted-secret\n", "install-config.yaml"),
        (b"[defaults]\nforks = 20\n", "a config file that no check reads"),
        (b"kind: MasterConfig\npassword: [planted-secret\n", "it is malformed"),
        (&nodes.as_bytes()[..nodes.len() / 2], "cut short"),
        (SCREENSHOT, "an image"),
        (b"\x01\0\x02", "it is not text"),
        (b"BZh9", "bzip2 -d"),
        (b"\n", "it is empty"),
        (&zip(&[]), "it holds no files"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a", bytes).run("scan a").exits(3).says(words).holds_no_secret();
        sandbox.run("collect a --file s.json").exits(3);
        assert!(!sandbox.read("s.json").contains("planted-secret"));
        sandbox.run("scan s.json").exits(3).says(words);
    }
    Sandbox::new().run("scan missing").exits(2).says("cannot read missing");
}

#[test]
fn a_folder_or_an_archive_may_mix_kinds_and_every_format_names_them() {
    let packed = gzip(LOG.as_bytes());
    let files: Files = &[
        ("group_vars/OSEv3.yml", b"openshift_release: '3.9'\n"),
        ("hosts", INVENTORY.as_bytes()),
        ("hosts.bak", YAML_INVENTORY.as_bytes()),
        ("logs/node.gz", &packed),
        ("shot.png", SCREENSHOT),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("zip", zip(files)).write("tgz", gzip(&tar(files)));
    for (name, bytes) in files {
        sandbox.write(&format!("folder/{name}"), bytes);
    }
    for path in ["folder", "zip", "tgz"] {
        let ran = sandbox.run(&format!("scan -o json {path}")).exits(1);
        let expected = [
            "group_vars/OSEv3.yml variables",
            "hosts inventory",
            "hosts.bak inventory unread",
            "logs/node.gz log",
            "shot.png other unread",
        ];
        assert_eq!(inputs(&ran), expected.map(|it| format!("{path}/{it}")));
        assert_eq!(ran.json()["cluster"]["release"], "3.9");
        assert!(ran.findings().contains(&LOCKOUT.to_owned()));
    }
    assert!(sandbox.run("scan zip").stdout.starts_with("Read "));
    for format in ["text", "markdown", "html", "junit", "sarif"] {
        sandbox.run(&format!("scan zip -o {format}")).says("shot.png").says("an inventory");
    }
}

#[test]
fn the_logs_of_a_must_gather_stay_closed_in_any_order() {
    let mut files = [
        ("mg/image/nodes/n1/kubelet.log", LOG.as_bytes()),
        ("mg/image/namespaces/a/pods/b/c/c/logs/current.log", LOG.as_bytes()),
        (VERSION_FILE, VERSION.as_bytes()),
        ("notes.log", b"all is well\n"),
    ];
    for _ in 0..2 {
        let sandbox = Sandbox::new();
        sandbox.write("case", zip(&[("inner", &gzip(&tar(&files)))]));
        let ran = sandbox.run("scan -o json case");
        assert_eq!(inputs(&ran), ["case/inner must_gather", "case/inner/notes.log log"]);
        files.reverse();
    }
}

#[test]
fn a_config_runs_the_checks_of_hosts_and_passes_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("m.yaml", MASTER).write("hosts", INVENTORY);
    let ran = sandbox.run("scan -o json m.yaml").exits(1);
    let evidence = &ran.finding("node-restriction-disabled", "m.yaml")["evidence"][0];
    assert_eq!((&evidence["source"], &evidence["line"]), (&json!("m.yaml"), &json!(8)));
    sandbox.run("scan -o json m.yaml hosts").finding("node-restriction-disabled", "m1.test");
    let junit = sandbox.run("scan -o junit m.yaml --release 3.9 --only uppercase-node-cn");
    junit.says("not checked: only config files were given");
}

#[test]
fn a_partial_list_of_openshift_3_passes_no_check() {
    let ran = Sandbox::new().write("n", nodes_of_3()).run("scan -o json n").exits(0);
    let report = ran.json();
    assert_eq!(report["cluster"]["release"], "3.10");
    let mut gaps = report["not_checked"].as_array().unwrap().iter();
    assert!(gaps.any(|gap| gap["subject"] == "nodes"), "{report:#}");
}

#[test]
fn nothing_is_run_and_nothing_outside_is_read() {
    let sandbox = Sandbox::new();
    let script = format!("#!/bin/sh\n: > {}\n", sandbox.path("ran").display());
    for name in ["case/dynamic", "bin/ssh", "bin/ansible"] {
        sandbox.write(name, &script);
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    sandbox.write("case/hosts", INVENTORY).write("outside.log", LOG).write("old.json", "");
    sandbox.write(".kube/config", "[").write("ansible.cfg", "[");
    sandbox.write("ocp-fix.toml", "[defaults]\ninventory = 'case/dynamic'\n");
    symlink("../outside.log", sandbox.path("case/link")).unwrap();
    let run = |command: &str| -> Ran {
        sandbox.command(command).env("PATH", sandbox.path("bin")).output().unwrap().into()
    };
    let ran = run("scan -o json case --upgrade-to 3.11");
    let expected = ["case/dynamic other unread", "case/hosts inventory", "case/link other unread"];
    assert_eq!(inputs(&ran), expected);
    run("collect case --file old.json").exits(0);
    run("scan case/dynamic").exits(3).says("a script, which is not run");
    run("scan case --master m1.test --offline").exits(2).says("pass it with -i");
    assert!(!sandbox.path("ran").exists());

    sandbox.write("case/group_vars/all", "openshift_release: '3.9'\n");
    let ran = run("scan -o json case/hosts").says("pass this folder too");
    assert!(ran.json()["cluster"]["release"].is_null() && ran.json()["complete"] == false);
    assert_eq!(run("scan -o json case/hosts case/group_vars").json()["cluster"]["release"], "3.9");
}

#[test]
fn what_is_ambiguous_or_would_change_something_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("hosts", INVENTORY).write("other", YAML_INVENTORY).write("case/a.log", LOG);
    sandbox.write("m.yaml", MASTER).write(VERSION_FILE, VERSION);
    for (command, words) in [
        ("scan hosts other", "are two inventories"),
        ("scan hosts -i other --offline", "-i names one too"),
        ("scan m.yaml -i hosts --offline", "cannot be added to a live cluster"),
        ("scan m.yaml --from mg", "is of OpenShift 3"),
        ("scan - --log -", "only once"),
        ("apply --yes hosts", "nothing is changed because of a PATH"),
        ("apply --yes case -i hosts --offline", "nothing is changed because of a PATH"),
        ("wait update hosts", "takes no PATH"),
        ("collect hosts --file hosts", "would replace the input"),
        ("collect case --file case/a.log", "would replace the input"),
    ] {
        sandbox.run(command).exits(2).says(words);
    }
    assert!(
        sandbox
            .run("scan -o json case -i hosts --offline")
            .findings()
            .contains(&LOCKOUT.to_owned())
    );
    let live = sandbox.run("scan -o json hosts --master m1.test --offline");
    assert!(live.json()["sources"]["inventory"]["read"].is_string());
    sandbox.write("s.json", include_bytes!("../../demo/snapshot.json"));
    sandbox.run("scan s.json").says("Next: ocp-fix apply --dry-run s.json");
}

#[test]
fn many_files_take_few_lines_and_too_many_are_refused() {
    let sandbox = Sandbox::new();
    for number in 0..2000 {
        sandbox.write(&format!("case/{number}.log"), "all is well\n");
    }
    let text = sandbox.run("scan case").says("and 1997 more").stdout;
    assert!(text.len() < 3000, "{text}");
    sandbox.write("case/more", "").run("scan case").exits(2).says("more than 2000 files");
    let nested = (0..6).fold(LOG.as_bytes().to_vec(), |bytes, _| gzip(&bytes));
    sandbox.write("nested", nested).run("scan nested").exits(2).says("more than 5 times");
}
