//! Seeded inventories that are valid, and dense with overlaps and odd spellings.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value, json};

/// A group's children come later in this list, so there is never a loop.
const GROUPS: &[&str] = &["all", "OSEv3", "nodes", "infra-1", "masters", "etcd", "ungrouped"];
const HOSTS: &[&str] = &["n1", "n2", "n3", "Master.example.com", "10.0.0.1", "e09.x", "ra-1"];
const PATTERNS: &[&str] = &[
    "n[1:3]",
    "n2:2222",
    "e[08:12:2].x:22",
    "r[a:c]-[1:2]",
    "10.0.0.[:2]",
    "[2001:db8::1]:22",
    "fe80::1",
];
const NAMES: &[&str] = &["a", "b", "c", "d", "e", "f", "g", "ansible_port"];

const INI_VALUES: &[&str] = &[
    "",
    "text",
    "two words",
    "true",
    "True",
    "None",
    "yes",
    "3.10",
    "'3.10'",
    "v3.11",
    "0644",
    "00",
    "0o17",
    "-0x1F",
    "1_000",
    "1__0",
    "1e3",
    "5.",
    ".5",
    "10.0.0.0/8",
    "80,443",
    "(1)",
    "()",
    "1 # note",
    "x # note",
    "a=b",
    "é",
    "'a' \"b\"",
    r"'\x41\n\d'",
    r"r'\n'",
    "u'x'",
    "{{ a }}-x",
    "['a', 1, None,]",
    "{'a': {'b': [True]}, 1: 2}",
    "{'a': true}",
    r#"[{"a": "b"}]"#,
    "['open",
    "--flag=1",
    "- 1",
];
const YAML_VALUES: &[&str] = &[
    "",
    "~",
    "text",
    "two words # note",
    "yes",
    "Off",
    "y",
    "'no'",
    "3.10",
    "3.11.0",
    "0644",
    "089",
    "0x1F",
    "1_000",
    "1:30",
    "1e3",
    "1.5e+3",
    "!!str 5",
    "é",
    r#""\u00e9\n""#,
    "'{{ a }}'",
    "[1, on, x]",
    "{a: {b: c}, a: 2}",
    "{<<: {a: 1, b: 1}, b: 2}",
    "[\n1,\n'a\nb'\n]",
];

pub struct Generator<'a> {
    random: fastrand::Rng,
    folder: &'a Path,
}

impl<'a> Generator<'a> {
    pub fn new(seed: u64, folder: &'a Path) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { random, folder }
    }

    pub fn ini(&mut self, name: &'static str) -> &'static str {
        let mut sections = Vec::new();
        for (index, group) in GROUPS.iter().enumerate() {
            let hosts = self.patterns().into_iter().map(|pattern| self.host_line(pattern)).join("");
            sections.push(format!("[{group}] # note\n{hosts}"));
            let variables = self.variables(INI_VALUES).into_iter();
            let variables = variables.map(|(name, value)| format!("{name} = {value}\n")).join("");
            let priority = self.pick(&["", "", "ansible_group_priority=5\n"]);
            sections.push(format!("; note\n[{group}:vars]\n{variables}{priority}"));
            sections
                .push(format!("[{group}:children]\n{}\n", self.children(index).join(" # note\n")));
        }
        self.random.shuffle(&mut sections);
        let text = self.host_line("loner") + &sections.concat();
        let newline = self.pick(&["\n", "\r\n"]);
        self.write(name, &text.replace('\n', newline));
        name
    }

    fn host_line(&mut self, pattern: &str) -> String {
        let mut line = format!(" {pattern}");
        for (name, value) in self.variables(INI_VALUES) {
            let quoted = match self.random.u8(..3) {
                0 => format!("'{}'", value.replace('\'', r"'\''")),
                1 => format!("\"{}\"", value.replace('"', "\\\"")),
                _ => value.chars().flat_map(|c| ['\\', c]).collect(),
            };
            line += &format!("\t{name}={quoted}");
        }
        line + self.pick(&["\n", " # a=0\n", "#a=0\n"])
    }

    pub fn yaml(&mut self, name: &'static str) -> &'static str {
        let mut text = String::from("---\n");
        for (index, group) in GROUPS.iter().enumerate() {
            text += &format!("{group}:\n  vars:\n{}  hosts:\n", self.yaml_variables("    "));
            for pattern in self.patterns() {
                text += &format!("    '{pattern}':\n{}", self.yaml_variables("      "));
            }
            text += "  children:\n";
            for child in self.children(index) {
                text += &format!("    {child}:\n      vars:\n{}", self.yaml_variables("        "));
            }
        }
        self.write(name, &text);
        name
    }

    fn yaml_variables(&mut self, indent: &str) -> String {
        let variables = self.variables(YAML_VALUES).into_iter();
        variables.map(|(name, value)| format!("{indent}{name}: {value}\n")).join("")
    }

    pub fn json(&mut self, name: &'static str) -> &'static str {
        let mut groups = Map::new();
        for (index, &group) in GROUPS.iter().enumerate() {
            let hosts: Value =
                self.patterns().into_iter().map(|host| (host, self.json_variables())).collect();
            let children: Value =
                self.children(index).into_iter().map(|child| (child, Value::Null)).collect();
            groups.insert(
                group.into(),
                json!({"hosts": hosts, "children": children, "vars": self.json_variables()}),
            );
        }
        self.write(name, &format!("{:#}", Value::from(groups)));
        name
    }

    fn json_variables(&mut self) -> Value {
        let values = [json!(null), json!("yes"), json!(1.5), json!([true, {"a": "é\n"}])];
        let names = self.some(NAMES, 3).into_iter();
        names.map(|name| (name, values[self.random.usize(..values.len())].clone())).collect()
    }

    pub fn script(&mut self, name: &'static str) -> &'static str {
        let mut list =
            json!({"localhost": {"ansible_connection": "local"}, "lb": self.some(HOSTS, 2)});
        for (index, &group) in GROUPS.iter().enumerate() {
            list[group] = json!({
                "hosts": self.some(HOSTS, 3),
                "children": self.children(index),
                "vars": self.json_variables(),
            });
        }
        if self.random.bool() {
            let hostvars: Value = HOSTS.iter().map(|&host| (host, self.json_variables())).collect();
            list["_meta"] = json!({"hostvars": hostvars});
        }
        let host = r#"echo "{\"asked\": \"$2\"}""#;
        self.write(
            name,
            &format!("#!/bin/sh\n[ $1 = --host ] && exec {host}\ncat <<'END'\n{list}\nEND\n"),
        );
        fs::set_permissions(self.folder.join(name), fs::Permissions::from_mode(0o755))
            .expect("a new file");
        name
    }

    pub fn vars_folders(&mut self, beside: &str) {
        for (kind, owners) in [("group_vars", GROUPS), ("host_vars", HOSTS)] {
            for owner in self.some(owners, 6) {
                for ending in self.some(&[".yml", ".yaml", "/a", "/b/c.yml", "/d.bak"], 3) {
                    let text = self.yaml_variables("");
                    self.write(&format!("{beside}/{kind}/{owner}{ending}"), &text);
                }
            }
        }
    }

    fn patterns(&mut self) -> Vec<&'static str> {
        self.some(&[HOSTS, PATTERNS].concat(), 4)
    }

    fn children(&mut self, parent: usize) -> Vec<&'static str> {
        self.some(GROUPS.get(parent + 1..GROUPS.len() - 1).unwrap_or_default(), 3)
    }

    fn variables(&mut self, values: &[&'static str]) -> Vec<(&'static str, &'static str)> {
        self.some(NAMES, 4).into_iter().map(|name| (name, self.pick(values))).collect()
    }

    fn some(&mut self, choices: &[&'static str], most: usize) -> Vec<&'static str> {
        let mut chosen = choices.to_vec();
        self.random.shuffle(&mut chosen);
        chosen.truncate(self.random.usize(..=most));
        chosen
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a new folder");
        fs::write(path, text).expect("a new file");
    }
}
