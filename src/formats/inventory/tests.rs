use std::fs;
use std::os::unix::fs::PermissionsExt;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{config::Config, *};

/// Writes the files to a new folder, and loads the first.
pub fn load_files(files: &[(&str, &str)]) -> Result<model::Inventory, LoadError> {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if name.ends_with(".sh") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    let source = files[0].0.split('/').next().unwrap();
    load(&[folder.path().join(source)])
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn facts(text: &str, wanted: &[&str]) -> InventoryFacts {
    load_files(&[("hosts", text)]).unwrap().facts(wanted)
}

#[test]
fn members_come_through_children_in_order() {
    let facts = facts("[OSEv3:children]\nnodes\nmasters\n[masters]\nm\n[nodes]\nn[1:2]\nm\n", &[]);
    assert_eq!(facts.members("OSEv3").map(|host| &host.name).join(" "), "m n1 n2");
    let node = facts.host("n2").unwrap();
    assert!(node.is_in("OSEv3") && !node.is_in("masters"));
    let listing = &node.listings()[0];
    assert_eq!((listing.at.line, listing.text.as_str(), listing.in_range), (7, "n[1:2]", true));
}

#[test]
fn a_variable_knows_where_its_winning_value_is() {
    let files = [
        ("hosts", "[g]\nh x=1 a='two words'\n[g:vars]\na=1\nb=1\nc=yes\n"),
        ("group_vars/all.yml", "---\nb: 2\n"),
    ];
    let facts = load_files(&files).unwrap().facts(&["a", "b", "c"]);
    let variable = |name| facts.host("h").unwrap().variable(name).unwrap();
    assert_eq!(variable("a").text, "h a='two words'");
    assert_eq!(variable("a").scope, Scope::Host("h".into()));
    assert!(variable("b").at.to_string().ends_with("group_vars/all.yml:2"));
    assert_eq!(variable("c").as_bool(), Some(true));
    assert_eq!(facts.group_variable("g", "b"), Some(variable("b")));
    assert_eq!(facts.host("h").unwrap().variable("x"), None);
}

#[test]
fn templates_resolve_or_are_unknown() {
    for (template, expected) in [
        ("{{ inventory_hostname_short }}.{{ zone | upper }}", Some(json!("h.Z"))),
        ("{{ list }}", Some(json!([1, "z"]))),
        ("{{ list + [2] }}", Some(json!([1, "z", 2]))),
        ("{{ 'yes' | bool }}", Some(json!(true))),
        ("{{ groups['g'][0] }}", Some(json!("h.x"))),
        ("{{ lookup('env', 'HOME') }}", None),
        ("{{ ansible_fqdn | default('x') }}", None),
        ("{{ v }}", None),
        ("{{ password }}", None),
        ("{{ broken", None),
        (&format!("{{{{ 1{} }}}}", "+1".repeat(100_000)), None),
        ("{% for a in many %}{% for b in many %}{% endfor %}{% endfor %}", None),
    ] {
        let many = "x".repeat(1000);
        let text = format!(
            "[g]\nh.x\n[g:vars]\nzone=z\nlist=[1, '{{{{ zone }}}}']\npassword=p\nmany={many}\nv={template}\n"
        );
        let facts = facts(&text, &["v"]);
        assert_eq!(facts.host("h.x").unwrap().variable("v").unwrap().value, expected, "{template}");
    }
}

#[test]
fn facts_hold_no_secret_and_survive_a_snapshot() {
    let files = [
        (
            "inv/a",
            "[g] # hunter2\nh other=hunter2 a_password='hunter2 x' none=None\n[g:vars]\nidp=[{'bindPassword': 'hunter2'}]\ncopy={{ idp[0].bindPassword }}\n",
        ),
        ("inv/b.yml", "g:\n  hosts:\n    i: {other: hunter2, a_password: hunter2}\n"),
        (
            "inv/host_vars/i/main.yml",
            "idp: # hunter2\n- clientSecret: hunter2\ncopy: !vault hunter2\n",
        ),
    ];
    let inventory = load_files(&files).unwrap();
    let facts = inventory.facts(&["a_password", "idp", "copy", "none"]);
    let stored = serde_json::to_string(&facts).unwrap();
    assert!(!stored.contains("hunter2"), "{stored}");
    assert_eq!(serde_json::from_str::<InventoryFacts>(&stored).unwrap(), facts);
    assert_eq!(facts.host("i").unwrap().variable("copy").unwrap().value, None);
    assert!(facts.vars_files("i")[0].ends_with("host_vars/i"));
}

#[test]
fn an_excerpt_can_be_edited_like_its_file() {
    let text = "# note\nall:\n  vars: {x: 1}\n  children:\n    nodes:\n      hosts:\n        h: {x: 1, v: a}\n        i:\n";
    let facts = load_files(&[("hosts.yml", text)]).unwrap().facts(&["v"]);
    let edit =
        InventoryEdit::SetHostVariable { host: "h".into(), name: "v".into(), value: json!("b") };
    let file = &facts.files_for(&edit).unwrap()[0];
    let (numbers, lines): (Vec<_>, Vec<_>) = facts.excerpt(file).unwrap().into_iter().unzip();
    assert_eq!(numbers, [2, 3, 4, 5, 6, 7, 7, 8]);
    let excerpt = lines.join("\n");
    assert_eq!(edit.apply(file, &excerpt).unwrap(), excerpt.replace("v: a", "v: b"));
}

#[test]
fn doubts_only_broken_collections() {
    let text = "[all:vars]\na=[{'login': true}]\nb=['x]\nc=[{\"login\": true}]\nd=[1,]\ne={{ x }}\nf=[::1]:80\n";
    assert_eq!(facts(text, &[]).doubts().iter().map(|doubt| doubt.at.line).collect_vec(), [2, 3]);
}

#[test]
fn syntax_errors_name_the_line_and_the_cause() {
    for (name, text, line, cause) in [
        ("hosts", "[g]\r\n[g:vars]\r\na_password: hunter2\r\n", 3, "replace the colon"),
        ("hosts", "[g]\nh a_password='hunter2\n", 2, "never closed"),
        ("hosts", "[g]\nh a = 1\n", 2, "name=value"),
        ("hosts", "[g]\n[G:vars]\n", 2, "`G` is not defined"),
        ("hosts", "[g:children]\netcd\n", 2, "`etcd` is not defined"),
        ("hosts", "[a:children]\nb\n[b:children]\na\n", 4, "contain itself"),
        ("hosts", "[g:var]\n", 1, "unknown kind"),
        ("hosts", "\u{feff}[g]\n", 1, "byte order mark"),
        ("hosts", "[\0g\0]\0", 1, "UTF-16"),
        ("hosts", &"h[1:49999]\n".repeat(5), 5, "check the ranges"),
        (
            "hosts",
            &(0..50).fold("h[1:49999]".to_owned(), |line, n| format!("{line} v{n}=1")),
            1,
            "to a group",
        ),
        ("hosts.yml", "g:\n  hosts:\n  - h\n", 2, "without a dash"),
        ("hosts.yml", "g:\n  hosts:\n h:\n", 3, "invalid YAML"),
        ("hosts.yml", "[g]\nh\n[g:vars]\nx\n", 4, "name=value"),
    ] {
        let Err(LoadError::Syntax(error)) = load_files(&[(name, text)]) else {
            panic!("accepted {text:?}")
        };
        assert_eq!(error.at.line, line, "{error}");
        assert!(error.message.contains(cause), "{error}");
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[test]
fn unusable_sources_say_what_to_do() {
    for (name, text, advice) in [
        ("hosts.sh", "#!/bin/sh\necho no cloud >&2\nexit 1\n", "no cloud"),
        ("hosts.sh", "#!/bin/sh\necho hello\n", "no JSON"),
        ("hosts.py", "#!/usr/bin/python\nimport json\n", "chmod +x"),
        ("hosts.yml", "plugin: openstack\n", "ansible-inventory"),
        ("hosts", "$ANSIBLE_VAULT;1.1;AES256\n3031\n", "ansible-vault"),
        ("folder/hosts.ini", "h\n", "name the file"),
    ] {
        let error = load_files(&[(name, text)]).err().unwrap();
        assert!(error.to_string().contains(advice), "{error}");
    }
}

#[test]
fn connections_take_variables_then_environment_then_configuration() {
    let text = "a:2222 ansible_host=x ansible_ssh_host=y ansible_user='{{ who }}' who=me ansible_become=no \
        ansible_ssh_common_args='-o ProxyCommand=\"ssh -W %h:%p jump\"'\nb ansible_connection=local\n";
    let settings = "[defaults]\nremote_user = file\nremote_port = 23 ; note\n[privilege_escalation]\nbecome = True\n\
        [ssh_connection]\nssh_args = -o ControlMaster=auto -F jump#1\n";
    let environment = [("ANSIBLE_REMOTE_USER".to_owned(), "env".to_owned())].into();
    let config = Config::parse(settings.to_owned(), environment).unwrap();
    let connections = load_files(&[("hosts", text)]).unwrap().connections_with(&config).unwrap();
    let a = Connection {
        address: "y".into(),
        user: Some("me".into()),
        port: Some(2222),
        key_file: None,
        ssh_args: ["-F", "jump#1", "-o", "ProxyCommand=ssh -W %h:%p jump"].map(String::from).into(),
        sudo: Some(false),
        local: false,
    };
    let b = Connection {
        address: "b".into(),
        user: Some("env".into()),
        port: Some(23),
        key_file: None,
        ssh_args: a.ssh_args[..2].into(),
        sudo: Some(true),
        local: true,
    };
    assert_eq!(connections, [("a".to_owned(), a), ("b".to_owned(), b)]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_loads_or_is_refused_at_one_of_its_lines(
        text in r#"(\[g\]\n|\[g:vars\]\n|\[g:children\]\n|g:\n| hosts:|h|é| v=|token=|\[1:3\]|:22|\{\{ v \}\}|[\[\]{}'"\\#:,= \r\n]){0,12}"#,
    ) {
        match load_files(&[("hosts", &text)]) {
            Ok(inventory) => {
                let facts = inventory.facts(&["v", "token"]);
                let stored: Value = serde_json::to_value(&facts).unwrap();
                prop_assert_eq!(serde_json::from_value::<InventoryFacts>(stored).unwrap(), facts);
                prop_assert!(inventory.list().get("all").is_some());
            }
            Err(LoadError::Syntax(error)) => prop_assert!((1..=text.len() + 1).contains(&error.at.line)),
            Err(error) => prop_assert!(false, "{error}"),
        }
    }
}
