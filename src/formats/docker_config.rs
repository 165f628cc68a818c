//! Docker's `daemon.json`.

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

const OPTIONS: &str = "exec-opts";
const CGROUP_DRIVER: &str = "native.cgroupdriver=";

/// `text` with only this one option changed or added. `None` means that there is no file.
pub fn with_cgroup_driver(text: Option<&str>, driver: &str) -> Result<String> {
    let text = text.unwrap_or("{}\n");
    let parse = serde_json::from_str::<Map<String, Value>>;
    let mut settings = parse(text).context("it is not a JSON object")?;
    let option = json!(format!("{CGROUP_DRIVER}{driver}"));

    let edited = if let Some(options) = settings.get_mut(OPTIONS) {
        let options = options.as_array_mut().context("its exec-opts is not a list")?;
        let is_driver =
            |it: &&mut Value| it.as_str().is_some_and(|it| it.starts_with(CGROUP_DRIVER));
        if let Some(old) = options.iter_mut().find(is_driver) {
            text.replacen(
                &std::mem::replace(old, option.clone()).to_string(),
                &option.to_string(),
                1,
            )
        } else {
            let comma = if options.is_empty() { "" } else { ", " };
            options.insert(0, option.clone());
            let (head, list) = text.split_at(text.find(OPTIONS).unwrap_or_default());
            head.to_owned() + &list.replacen('[', &format!("[{option}{comma}"), 1)
        }
    } else {
        let end = if settings.is_empty() { "\n" } else { "," };
        settings.insert(OPTIONS.to_owned(), json!([option]));
        text.replacen('{', &format!("{{\n  \"{OPTIONS}\": [{option}]{end}"), 1)
    };
    ensure!(
        parse(&edited).is_ok_and(|it| it == settings),
        "its layout is unusual; edit it by hand"
    );
    Ok(edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_driver_is_set_and_all_else_stays() {
        for (old, new) in [
            (None, "{\n  \"exec-opts\": [§]\n}\n"),
            (Some("{\n  \"a\": 1\n}"), "{\n  \"exec-opts\": [§],\n  \"a\": 1\n}"),
            (Some(r#"{"a":[],"exec-opts":["b"]}"#), r#"{"a":[],"exec-opts":[§, "b"]}"#),
            (Some(r#"{"exec-opts": ["native.cgroupdriver=cgroupfs"]}"#), r#"{"exec-opts": [§]}"#),
        ] {
            let new = new.replace('§', "\"native.cgroupdriver=systemd\"");
            assert_eq!(with_cgroup_driver(old, "systemd").unwrap(), new);
            assert_eq!(with_cgroup_driver(Some(&new), "systemd").unwrap(), new);
        }
    }

    #[test]
    fn what_cannot_be_edited_exactly_is_refused() {
        for text in
            ["[]", "{", r#"{"exec-opts": 1}"#, r#"{"a": ["exec-opts", []], "exec-opts": []}"#]
        {
            assert!(with_cgroup_driver(Some(text), "systemd").is_err(), "{text}");
        }
    }
}
