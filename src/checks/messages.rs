//! The texts that each class's signatures must find, and their look-alikes, from `tests/messages/ID.yaml`.

use std::fs;

use serde::Deserialize;

use super::testing::CATALOG;
use crate::{
    diagnose::{Matcher, read_log},
    engine::{Selection, assess},
    model::Facts,
    sources::logs,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Texts {
    finds: Vec<String>,
    leaves: Vec<String>,
}

#[test]
fn each_class_finds_its_messages_and_leaves_their_look_alikes() {
    let (matcher, needs) =
        (Matcher::new(CATALOG.signatures()).unwrap(), CATALOG.needs(&Selection::default()));
    let is_found = |id: &str, text: &str| {
        let mut facts = Facts::default();
        let text = logs::text_of("a.log", text.as_bytes(), &needs).unwrap();
        facts.add_logs(vec![read_log(text, &matcher).unwrap()]);
        let selection = Selection { only: vec![id.to_owned()], ..Selection::default() };
        !assess(&CATALOG, &facts, &selection).findings.is_empty()
    };
    let mut mismatches = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/messages")).unwrap() {
        let path = file.unwrap().path();
        let id = path.file_stem().unwrap().to_str().unwrap();
        let Texts { finds, leaves } =
            serde_yaml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        assert!(!finds.is_empty() && !leaves.is_empty(), "{id}");
        let missed = finds.iter().filter(|text| !is_found(id, text));
        mismatches.extend(missed.map(|text| format!("{id} misses: {text}")));
        let blamed = leaves.iter().filter(|text| is_found(id, text));
        mismatches.extend(blamed.map(|text| format!("{id} is blamed for: {text}")));
    }
    assert!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}
