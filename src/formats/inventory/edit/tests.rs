use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::formats::inventory::tests::{load_files, seeded};

fn set_host(host: &str, name: &str, value: Value) -> InventoryEdit {
    let (host, name) = (host.into(), name.into());
    InventoryEdit::SetHostVariable { host, name, value }
}

fn set_group(group: &str, name: &str, value: Value) -> InventoryEdit {
    let (group, name) = (group.into(), name.into());
    InventoryEdit::SetGroupVariable { group, name, value }
}

fn remove(host: &str, group: &str) -> InventoryEdit {
    let (host, group) = (host.into(), group.into());
    InventoryEdit::RemoveFromGroup { host, group }
}

fn add(host: &str, group: &str) -> InventoryEdit {
    let (host, group) = (host.into(), group.into());
    InventoryEdit::AddToGroup { host, group }
}

fn rename(from: &str, to: &str) -> InventoryEdit {
    let (from, to) = (from.into(), to.into());
    InventoryEdit::RenameHost { from, to }
}

#[track_caller]
fn edits(path: &str, edit: &InventoryEdit, before: &str, after: &str) {
    assert_eq!(edit.apply(path, before).unwrap(), after);
    assert_eq!(edit.apply(path, after).unwrap(), after);
}

#[test]
fn the_stored_form_is_stable() {
    let stored = json!({"kind": "remove_from_group", "host": "h", "group": "nodes"});
    assert_eq!(serde_json::to_value(remove("h", "nodes")).unwrap(), stored);
    assert!(!set_host("h", "password", json!("hunter2")).to_string().contains("hunter2"));
}

#[test]
fn sets_a_host_variable_in_ini() {
    let edit = set_host("h2", "v", json!("new"));
    edits("hosts", &edit, "[g]\r\nh2  v='old' # c\r\n", "[g]\r\nh2  v='new' # c\r\n");
    edits("hosts", &edit, "[f]\nh2 a=1 # c\n[g]\nh2", "[f]\nh2 a=1 v=new # c\n[g]\nh2");
    edits("hosts", &edit, "h2 v=1\nh[1:3] v=2", "h2 v=1\nh[1:3] v=2\nh2 v=new");
    edits("hosts", &set_host("h", "v", json!({"a": "3.10"})), "h\n", "h v=\"{'a': '3.10'}\"\n");
}

#[test]
fn sets_a_group_variable_in_ini() {
    let edit = set_group("g", "v", json!(true));
    edits("hosts", &edit, "[g:vars]\nv = False # c\n", "[g:vars]\nv = True # c\n");
    edits("hosts", &edit, "[g:vars]\na=1\n\n# c\n[g]\n", "[g:vars]\na=1\nv=True\n\n# c\n[g]\n");
    edits("hosts", &edit, "[g]\r\nh", "[g]\r\nh\r\n\r\n[g:vars]\r\nv=True");
}

#[test]
fn removing_a_host_keeps_its_variables() {
    let edit = remove("e", "nodes");
    edits(
        "hosts",
        &edit,
        "[nodes]\ne:22 a=x\nn\n[etcd]\ne # c\n",
        "[nodes]\nn\n[etcd]\ne a=x ansible_port=22 # c\n",
    );
    edits("hosts", &edit, "[nodes]\ne a=x\n", "[nodes]\n\n[ungrouped]\ne a=x\n");
    edits("hosts", &edit, "[nodes]\nn\ne", "[nodes]\nn");
    edits(
        "hosts.yml",
        &edit,
        "nodes:\n  hosts:\n    e:\n      a: x\n    n1:\netcd:\n  hosts:\n    e:\n",
        "nodes:\n  hosts:\n    n1:\netcd:\n  hosts:\n    e:\n      a: x\n",
    );
}

#[test]
fn splits_a_range_in_ini() {
    edits(
        "hosts",
        &remove("h2", "g"),
        "[g]\nh[1:4] a=1\n[f]\nh2\n",
        "[g]\nh1 a=1\nh[3:4] a=1\n[f]\nh2 a=1\n",
    );
    edits(
        "hosts",
        &rename("H1", "h1"),
        "[g]\nH[1:3]\n[f]\nH1:22 a=H1\n",
        "[g]\nh1\nH[2:3]\n[f]\nh1:22 a=H1\n",
    );
}

#[test]
fn edits_yaml_json_and_variables_files() {
    edits(
        "hosts.yml",
        &rename("H", "h"),
        "g:\n  hosts:\n    H: # c\n",
        "g:\n  hosts:\n    h: # c\n",
    );
    edits(
        "hosts.json",
        &add("h", "g"),
        r#"{"g": {"hosts": {"a": {}}}}"#,
        r#"{"g": {"hosts": {"a": {}, "h": null}}}"#,
    );
    edits("/i/host_vars/h.x/main.yml", &set_host("h.x", "v", json!(1)), "---\n", "---\nv: 1\n");
    edits("/i/group_vars/g.yml", &set_group("g", "v", json!(1)), "v: 0\n", "v: 1\n");
}

#[test]
fn refuses_with_the_reason() {
    for (path, edit, text, reason) in [
        ("hosts", rename("H", "h"), "H\nh\n", "merge"),
        ("hosts", set_host("x", "v", json!(1)), "h\n", "does not list"),
        ("hosts", add("h\n[x]", "g"), "[g]\n", "by hand"),
        ("hosts.yml", remove("h1", "g"), "g:\n  hosts:\n    h[1:2]:\n", "range"),
        ("hosts.yml", remove("h", "g"), "g:\n  hosts:\n    h:\n      v: !vault x\n", "tag"),
        ("/i/group_vars/f", set_group("g", "v", json!(1)), "", "another"),
        ("/i/group_vars/g", set_group("g", "v", json!(1)), "$ANSIBLE_VAULT;1.1\n", "encrypted"),
    ] {
        let error = edit.apply(path, text).unwrap_err();
        assert!(error.to_string().contains(reason), "{edit}: {error}");
    }
}

#[test]
fn picks_the_file_where_an_edit_takes_effect() {
    let script = "#!/bin/sh\necho '{\"nodes\": [\"d\"], \"_meta\": {\"hostvars\": {}}}'\n";
    let files = [
        ("i/a", "[nodes]\nh v=1\nm\nlocked\n[nodes:children]\netcd\n[etcd]\ne\n"),
        ("i/b.sh", script),
        ("i/group_vars/all.yml", "w: 1\n"),
        ("i/group_vars/etcd.yml", ""),
        ("i/host_vars/h.yml", "v: 2\n"),
        ("i/host_vars/locked", "$ANSIBLE_VAULT;1.1\n"),
    ];
    let facts = load_files(&files).unwrap().facts(&["v", "w"]);
    for (edit, ending) in [
        (set_host("h", "v", json!(0)), "host_vars/h.yml"),
        (set_host("m", "w", json!(0)), "i/a"),
        (set_group("nodes", "v", json!(0)), "i/a"),
        (set_group("etcd", "w", json!(0)), "group_vars/etcd.yml"),
        (remove("m", "nodes"), "i/a"),
        (add("m", "OSEv3"), "i/a"),
    ] {
        let files = facts.files_for(&edit).unwrap();
        assert!(files.len() == 1 && files[0].ends_with(ending), "{edit}: {files:?}");
    }
    for (edit, reason) in [
        (remove("d", "nodes"), "dynamic"),
        (remove("e", "nodes"), "child group etcd"),
        (set_host("locked", "v", json!(0)), "encrypted"),
        (set_host("h", "other", json!(0)), "not collected"),
        (set_group("nodes", "w", json!(0)), "would override"),
    ] {
        assert!(facts.files_for(&edit).unwrap_err().contains(reason), "{edit}");
    }
    assert!(facts.vaulted_file("locked").is_some() && facts.vaulted_file("h").is_none());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_edit_of_a_sound_ini_file_succeeds_and_settles(
        body in r#"(\[[fg]\]\n|# c\n|\n|(h[1-3]|h\[1:3\])( [vw]=([1x]|'a b'|"\[1, 'é'\]")){0,2}( # c)?\n){0,8}"#,
        text in r#"[ a1#'"\\\n\[\]=é]{0,5}"#,
        crlf: bool,
    ) {
        let file = format!("[f]\nh2:22\n{body}[g:vars]\nv='x' # c").replace('\n', if crlf { "\r\n" } else { "\n" });
        for edit in [
            set_host("h2", "v", json!(text)),
            set_group("g", "v", json!(text)),
            set_group("f", "w", json!([text])),
            remove("h2", "f"),
            add("h2", "g"),
            rename("h2", "x"),
        ] {
            let edited = edit.apply("hosts.ini", &file).unwrap();
            prop_assert_eq!(&edit.apply("hosts.ini", &edited).unwrap(), &edited);
            prop_assert!(!edited.ends_with('\n'));
        }
    }
}

#[test]
fn a_batch_gives_what_its_edits_give_in_turn() {
    let ini = "[a]\r\nH1 x=1 # c\r\nH[2:4]\r\nH5\r\n[b]\r\nH1\r\nH5 y='2'\r\nH6";
    let yaml = "a:\n  hosts:\n    H1: {x: 1} # c\n    H2:\n    H3:\n    H4:\n    H5:\nb:\n  hosts:\n    H1:\n    H6:\n      y: '2'\n";
    let of_host = |number| {
        let (old, new) = (format!("H{number}"), format!("h{number}"));
        [set_host(&old, "y", json!("z")), rename(&old, &new), set_host(&new, "x", json!(1))]
    };
    let mut edits: Vec<_> = (1..=6).flat_map(of_host).collect();
    edits.extend([add("n1", "b"), add("n2", "b"), set_group("a", "v", json!(3))]);
    for (path, text) in [("hosts", ini), ("hosts.yml", yaml)] {
        let in_turn = edits.iter().fold(text.to_owned(), |text, it| it.apply(path, &text).unwrap());
        let at_once = batch::in_rounds(&edits, path, text).unwrap();
        assert!(Meaning::of(path, &at_once).unwrap() == Meaning::of(path, &in_turn).unwrap());
        assert!(
            at_once.contains("# c") && at_once.lines().count() == in_turn.lines().count(),
            "{at_once}"
        );
    }
    // The variable has to move to the host's other line, which only the slow way does.
    let edits = [remove("H1", "a"), rename("H6", "h6")];
    assert!(InventoryEdit::apply_all(&edits, "hosts", ini).unwrap().contains("[b]\r\nH1 x=1"));
    let taken = InventoryEdit::apply_all(&[rename("H1", "x"), rename("H5", "x")], "hosts", ini);
    assert!(matches!(taken, Err(EditError::NameTaken(_))));
}
