use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::*;

fn facts(fill: impl FnOnce(&mut Intake)) -> Facts {
    let mut facts = Facts::default();
    facts.sources.api = SourceState::Read(String::new());
    fill(&mut facts.cluster.objects.intake(Node::ID.declaration().unwrap()));
    facts
}

fn add(intake: &mut Intake, name: &str, spec: Value) {
    let object = json!({ "metadata": { "name": name }, "spec": spec });
    intake.add(&Scope::everything(), "v1", &object.to_string(), &"the API");
}

fn with_nodes(names: &[&str], is_whole: bool) -> Facts {
    facts(|intake| {
        names.iter().for_each(|name| add(intake, name, json!({})));
        match is_whole {
            true => intake.mark_read(Scope::everything()),
            false => intake.mark_unread(Unread {
                scope: Scope::everything(),
                reason: "503".into(),
                failed: true,
            }),
        }
    })
}

fn seen(facts: &Facts) -> Vec<&str> {
    facts.cx().seen::<Node>().map(|node| node.name.as_str()).collect()
}

#[test]
fn only_a_whole_list_shows_that_an_object_does_not_exist() {
    let (whole, part) = (with_nodes(&["a"], true), with_nodes(&["a"], false));
    assert_eq!(whole.cx().all::<Node>().unwrap().count(), 1);
    assert!(whole.cx().get::<Node>("b").unwrap().is_none());

    assert!(part.cx().all::<Node>().is_err());
    assert!(part.cx().get::<Node>("a").unwrap().is_some());
    assert_eq!(part.cx().get::<Node>("b").unwrap_err().to_string(), "nodes could not be read: 503");
    // Nobody asked for these, and a kind that is read by reference is never whole.
    assert!(whole.cx().all::<Budget>().is_err() && whole.cx().all::<Pod>().is_err());
}

#[test]
fn a_gap_is_recorded_even_if_the_caller_drops_it() {
    let part = with_nodes(&["a"], false);
    assert_eq!(part.recording(|cx| cx.seen::<Node>().count()).1.len(), 1);
    assert_eq!(part.recording(|cx| cx.get::<Node>("b").is_ok()).1.len(), 1);
    assert!(part.recording(|cx| cx.optional().seen::<Node>().count()).1.is_empty());
}

#[test]
fn a_malformed_object_is_one_named_gap_that_quotes_no_value() {
    let facts = facts(|intake| {
        add(intake, "a", json!({}));
        add(intake, "odd", json!({ "unschedulable": "planted-secret" }));
        intake.mark_read(Scope::everything());
    });
    assert_eq!(seen(&facts), ["a"]);
    let [Gap { subject, reason, failed: true, .. }] = &facts.cx().gaps(Node::NEED)[..] else {
        panic!()
    };
    assert_eq!(subject, "node/odd");
    assert!(reason.contains("spec.unschedulable") && !reason.contains("planted"), "{reason}");
    assert!(facts.cx().get::<Node>("odd").is_err());
    assert!(facts.cx().get::<Node>("b").unwrap().is_none());
}

#[test]
fn a_newer_whole_list_replaces_an_older_one_and_a_part_adds_to_it() {
    let merged =
        |is_whole| with_nodes(&["a", "b"], true).merge(with_nodes(&["b", "c"], is_whole)).unwrap();
    assert_eq!(seen(&merged(true)), ["b", "c"]);
    assert_eq!(seen(&merged(false)), ["a", "b", "c"]);
    assert!(merged(false).cx().all::<Node>().is_ok());

    let refusal = with_nodes(&["a"], true).merge(with_nodes(&["x"], false)).unwrap_err();
    assert!(refusal.to_string().contains("no node in common"), "{refusal}");
}

#[test]
fn each_kind_has_its_own_key_in_a_snapshot() {
    assert!(KINDS.iter().map(|kind| kind.id.to_string()).all_unique());
}
