use serde_json::{Value, json, value::to_raw_value};

use super::*;
use crate::{formats::mask::MASK, model::Facts};

fn compile(text: &str) -> Result<Expression> {
    let names = Names { variables: vec!["object".into(), "others".into()], subjects: Vec::new() };
    Expression::compile(text, Place::new("r.md", &format!("when: |\n  {text}")).at("when"), &names)
}

fn judge(text: &str, object: &Value) -> Result<bool, Failure> {
    let evaluator = Evaluator::new(Facts::default().cx());
    evaluator.scope([("object", Data::object(object))]).holds(&compile(text).unwrap())
}

#[test]
fn an_object_that_is_cut_down_gives_the_same_answer() {
    let object = json!({
        "metadata": { "name": "a", "labels": { "a.b/c": "d", "e": "f" }, "finalizers": ["x", "y"] },
        "spec": { "size": 3, "parts": [{ "name": "p", "on": true, "more": { "a": 1 } }, { "name": "q" }] },
        "status": { "conditions": [{ "type": "Ready", "status": "False", "reason": "Slow" }] },
    });
    for text in [
        "object.spec.size > 2 && !has(object.spec.gone) && !has(object.?gone.deeper)",
        "object.metadata.labels['a.b/c'] == 'd' && 'e' in object.metadata.labels",
        "'x' in object.metadata.finalizers && size(object.metadata.labels) == 2",
        "object.metadata.labels.exists(key, key.startsWith('a.') && object.metadata.labels[key] == 'd')",
        "object.spec.parts.filter(it, it.?on.orValue(false))[0].more.a == 1",
        "object.spec.parts[?0].optMap(it, has(it.more.a)).orValue(false)",
        "object.?spec.optFlatMap(it, it.?size).orValue(0) == 3",
        "object.spec.parts.map(it, it.name) == ['p', 'q']",
        "object.spec.parts.map(it, it.?more.orValue({}))[0] == {'a': 1}",
        "(object.spec.size > 1 ? object.spec : object.status).parts[1].name == 'q'",
        "cel.bind(parts, object.spec.parts, parts.exists(at, it, at == 1 && it.name.matches('^q')))",
        "condition(object.?status.?conditions, 'Ready').text == 'Ready=False: Slow'",
        "condition(object.?gone.?conditions, 'Ready').status == ''",
    ] {
        let reads = compile(text).unwrap().reads;
        let kept = reads.get("object").unwrap().keep(&to_raw_value(&object).unwrap()).unwrap();
        assert_eq!(
            (judge(text, &object), judge(text, &kept)),
            (Ok(true), Ok(true)),
            "{text}: {kept}"
        );
        assert_ne!(kept, object, "{text}");
    }
}

#[test]
fn the_unknown_decides_nothing_unless_the_rest_does() {
    let object =
        json!({ "a": 1, "token": MASK, "main": { "args": ["-v", format!("--key={MASK}")] } });
    for text in [
        "object.token == 'x'",
        "!(object.token == 'x')",
        "object.?token.orValue('') == ''",
        "size(others) == 0",
        "'--key=x' in object.main.args",
        "[object] == [object]",
    ] {
        assert!(matches!(judge(text, &object), Err(Failure::Unknown(_))), "{text}");
    }
    assert_eq!(judge("has(object.token)", &object), Ok(true));
    assert_eq!(judge("object.token == 'x' || object.a == 1", &object), Ok(true));
    assert_eq!(judge("size(others) == 0 && object.a == 2", &object), Ok(false));
}

#[test]
fn a_mistake_is_named_with_its_line_and_column() {
    let refusal = |text| compile(text).err().unwrap().to_string();
    assert!(
        refusal("object.a == 1 && objekt.b")
            .starts_with("r.md:2:20: there is no variable `objekt`")
    );
    assert!(
        refusal("object.a = 1").starts_with("r.md:2:12: syntax error"),
        "{}",
        refusal("object.a = 1")
    );
    assert!(refusal("object.a.matches('(')").starts_with("r.md:2:20: it is no regular expression"));
    assert!(refusal("object.?a.b == 1").contains("add `.orValue(...)`"));
    assert!(refusal("object.a.nope()").contains("there is no function `nope`"));
    let Err(Failure::Mistake(missing)) =
        judge("object.a == 1 && object.b == 2", &json!({ "a": 1 }))
    else {
        panic!()
    };
    assert!(missing.starts_with("r.md:2:26: there is no field `b`"), "{missing}");
}

#[test]
fn no_rule_takes_unbounded_time_memory_or_stack() {
    let object = json!({ "list": Vec::from_iter(0..2000), "text": "ab" });
    let doubled =
        (0..28).fold("size(a) > 0".to_owned(), |inner, _| format!("cel.bind(a, a + a, {inner})"));
    for text in [
        "object.list.all(a, object.list.all(b, size(object.list + object.list) > 0))",
        &format!("cel.bind(a, object.text, {doubled})"),
    ] {
        assert!(matches!(judge(text, &object), Err(Failure::TooCostly(_))), "{text}");
    }
    for text in ["(".repeat(900) + "1" + &")".repeat(900), "1+".repeat(900) + "1", "1".repeat(3000)]
    {
        let compiles = move || compile(&text).is_ok();
        let as_in_main = std::thread::Builder::new().stack_size(8 << 20).spawn(compiles);
        assert!(!as_in_main.unwrap().join().unwrap());
    }
}
