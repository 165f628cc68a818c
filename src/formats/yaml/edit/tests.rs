use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn path(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

#[track_caller]
fn sets(before: &str, dotted: &str, value: Value, after: &str) {
    assert_eq!(set(before, &path(dotted), &value).unwrap(), after);
    assert_eq!(set(after, &path(dotted), &value).unwrap(), after);
}

#[track_caller]
fn removes(before: &str, dotted: &str, after: &str) {
    assert_eq!(remove(before, &path(dotted)).unwrap(), after);
    assert_eq!(remove(after, &path(dotted)).unwrap(), after);
}

#[test]
fn replaces_a_scalar_in_its_own_style() {
    sets("a: x # é\n", "a", json!("system:node:a.b"), "a: system:node:a.b # é\n");
    sets("é: 'é' # c\na: 'x' # d\n", "a", json!("it's"), "é: 'é' # c\na: 'it''s' # d\n");
    sets("a: x\n", "a", json!("yes"), "a: \"yes\"\n");
    sets("a:  # c\nb: 1\n", "a", json!(1), "a: 1  # c\nb: 1\n");
    sets("a: |\n  x\n\nb: 1\n", "a", json!(1), "a: 1\n\nb: 1\n");
}

#[test]
fn creates_parents_in_block_style() {
    let after = "a: # c\n  b:\n    c: true\nz: 1\n";
    for empty in ["", " null", " {}"] {
        sets(&format!("a:{empty} # c\nz: 1\n"), "a.b.c", json!(true), after);
    }
    sets(
        "a:\n    x:\n    - 1\n# c\nz: 1\n",
        "a.b",
        json!(2),
        "a:\n    x:\n    - 1\n    b: 2\n# c\nz: 1\n",
    );
    sets("---\n# c\n", "a", json!([1]), "---\n# c\na:\n- 1\n");
}

#[test]
fn keeps_the_bom_crlf_and_a_missing_final_newline() {
    sets("\u{feff}a: 1\r\nb: 2", "c.d", json!(3), "\u{feff}a: 1\r\nb: 2\r\nc:\r\n  d: 3");
    removes("\u{feff}a: 1\r\nb: 2", "b", "\u{feff}a: 1");
    removes("\u{feff}a: 1\r\nb: 2", "a", "\u{feff}b: 2");
}

#[test]
fn keeps_the_unchanged_parts_of_a_collection() {
    sets(
        "a:\n  x: '1' # c\n  y: 2\n",
        "a",
        json!({"x": "1", "z": 3}),
        "a:\n  x: '1' # c\n  z: 3\n",
    );
    sets("a:\n  - 'x' # c\n", "a", json!(["x", {"k": 1}]), "a:\n  - 'x' # c\n  - k: 1\n");
}

#[test]
fn edits_below_a_loosely_indented_list() {
    sets("a: [\n'x',\n]\nb: 1\n", "b", json!(2), "a: [\n'x',\n]\nb: 2\n");
}

#[test]
fn json_stays_json() {
    let before = "{\n\t\"a\": {\"x\": 1}\n}\n";
    let after = "{\n\t\"a\": {\"x\": 1},\n\t\"b\": {\"c\": \"d\"}\n}\n";
    sets(before, "b.c", json!("d"), after);
    removes(after, "b", before);
}

#[test]
fn removes_a_subtree_and_nothing_else() {
    removes("a:\n  b:\n  - 1\n  # c\n  d: 2\n", "a.b", "a:\n  # c\n  d: 2\n");
    removes("a: # c\n  b: 1\nz: 1\n", "a.b", "a: {} # c\nz: 1\n");
    removes("a: {b: 1, c: 2} # c\n", "a.b", "a: {c: 2} # c\n");
}

#[test]
fn renames_a_key_unless_the_name_is_taken() {
    assert_eq!(rename("'A': 1 # c\n", &path("A"), "a").unwrap(), "'a': 1 # c\n");
    assert!(rename("A: 1\na: 2\n", &path("A"), "a").is_err());
}

#[test]
fn refuses_what_it_cannot_do_safely() {
    for (text, reason) in [
        ("a: {}\na: {}\n", "more than once"),
        ("x: &x {b: 1}\na: *x\n", "alias"),
        ("x: &x {b: 1}\na: {<<: *x}\n", "alias"),
        ("a: &x {b: 1}\nx: *x\n", "more than the intended"),
        ("a: [1]\n", "not a mapping"),
    ] {
        let error = set(text, &path("a.b"), &json!(2)).unwrap_err();
        assert!(error.message.contains(reason), "{text:?}: {error}");
    }
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i16>().prop_map(Value::from),
        "[a-c0-9é:#'\" \n,{-]{0,5}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[a-c]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_can_be_set_and_removed(a in values(), b in values(), new in values(), flow: bool) {
        let document = json!({"a": {"a": a, "b": b}, "b": 1});
        let text = if flow { format!("{document:#}") } else { render::block(&document).join(" # é\n") };
        for dotted in ["a", "a.a", "a.b", "a.c.d"] {
            let edited = set(&text, &path(dotted), &new).unwrap();
            let read = parse(&edited).unwrap().to_json();
            prop_assert_eq!(lookup(&read, &path(dotted)), Some(&new));
            prop_assert!(!flow || serde_json::from_str::<Value>(&edited).is_ok());
            let read = parse(&remove(&edited, &path(dotted)).unwrap()).unwrap().to_json();
            prop_assert_eq!(lookup(&read, &path(dotted)), None);
        }
    }

    #[test]
    fn any_text_is_edited_or_refused(
        text in r#"(a|b|é|: |:\n|\n|\r\n|  |- |\? |[\[\]{},'"]|\|\n|&x |\*x|<<| #é|!t |---){0,14}"#,
        new in values(),
    ) {
        for path in [path("a"), path("a.b")] {
            if let Ok(edited) = set(&text, &path, &new) {
                prop_assert_eq!(set(&edited, &path, &new), Ok(edited));
            }
            if let Ok(edited) = remove(&text, &path) {
                prop_assert!(lookup(&parse(&edited).unwrap().to_json(), &path).is_none());
            }
        }
    }
}
