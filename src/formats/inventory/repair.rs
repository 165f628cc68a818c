//! Repairs the syntax errors in an INI inventory that have only one possible correction.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{ini, literal, model::Inventory};
use crate::formats::splice::spliced;

/// `name: value`, unless the value uses syntax that only YAML has.
static COLON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Za-z_][A-Za-z0-9_]*)[ \t]*:[ \t]+([^|>&*!# \t].*)$").expect("a valid pattern")
});
/// Strings are matched only so that the words in them are not changed.
static JSON_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[A-Za-z0-9_]+"#).expect("a valid pattern")
});

/// The repaired file, or `None` if Ansible would still reject or misread any of it.
pub fn repaired(text: &str) -> Option<String> {
    let text = with_python_words(&with_equals_signs(text))?;
    let mut inventory = Inventory::new();
    let undefined = ini::read(&mut inventory, &"".into(), &text).ok()?;
    (undefined.is_none() && inventory.doubts.is_empty()).then_some(text)
}

fn with_equals_signs(text: &str) -> String {
    let mut is_in_vars = false;
    let repair_line = |line: &str| {
        let content = line.trim();
        if content.starts_with('[') {
            is_in_vars = content.split(']').next().is_some_and(|title| title.ends_with(":vars"));
        }
        // After `=`, a comment would become part of the value.
        match COLON.captures(content).filter(|_| is_in_vars && !content.contains(" #")) {
            Some(found) => line.replacen(content, &format!("{}={}", &found[1], &found[2]), 1),
            None => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(repair_line).collect()
}

fn with_python_words(text: &str) -> Option<String> {
    let mut splices = Vec::new();
    for line in ini::parse(text).ok()? {
        for assignment in line.assignments().iter().filter(|assignment| assignment.is_doubtful) {
            let python = as_python(assignment.value.as_str()?)?;
            splices.push((assignment.value_span(), line.spell(python)));
        }
    }
    Some(spliced(text, splices))
}

fn as_python(value: &str) -> Option<String> {
    let python = JSON_WORD.replace_all(value, |found: &Captures| {
        match &found[0] {
            "true" => "True",
            "false" => "False",
            "null" => "None",
            other => other,
        }
        .to_owned()
    });
    literal::parse(&python).map(|_| python.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_vars(lines: &str) -> String {
        format!("[a]\r\nh\r\n[a:vars] # ours\r\n{lines}\r\n")
    }

    #[test]
    fn repairs_colons_and_json_words_and_nothing_else() {
        for (mistake, meant) in [
            ("b: c\r\n  d :  'e=f'", "b=c\r\n  d='e=f'"),
            ("b: [{'c': true, 'true': null}]", "b=[{'c': True, 'true': None}]"),
            (r#"b=['it\'s false', false]"#, r#"b=['it\'s false', False]"#),
            ("b=http://c: d\r\nc=[{\"d\": true}]", "b=http://c: d\r\nc=[{\"d\": true}]"),
        ] {
            assert_eq!(repaired(&in_vars(mistake)), Some(in_vars(meant)));
        }
        let host = |word| format!("h a=\"{{'b': {word}}}\" c=true\n");
        assert_eq!(repaired(&host("true")), Some(host("True")));
    }

    #[test]
    fn leaves_a_file_with_any_unclear_line_alone() {
        for unclear in ["b:\r\n  c: d", "b: |", "b: c # d", "b=['c, true]", "b=[yes]", "[b:vars]"] {
            assert_eq!(repaired(&in_vars(&format!("z: 1\r\n{unclear}"))), None, "{unclear}");
        }
    }
}
