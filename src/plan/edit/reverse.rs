//! Undoes an edit in a file that has changed since. Only the edit's own setting is judged.

use itertools::Itertools;

use super::Edit;
use crate::formats::{revert::revert, yaml};

/// What has become of the setting that an edit changed.
#[derive(Debug, PartialEq)]
pub enum Setting {
    /// It is as the edit left it. This is the file's text with the old value.
    InEffect(String),
    Back,
    /// It has a third value, or cannot be told apart from the later edit.
    Overwritten,
}

impl Edit {
    /// `old` is the text that the edit was made on.
    pub fn setting_in(&self, path: &str, old: &str, current: &str) -> Setting {
        let edited = |text: &str| self.apply(path, Some(text)).ok();
        let Some(new) = edited(old) else { return Setting::Overwritten };
        // A result is right if making the edit on it again gives the current text.
        let is_reverse = |text: &str| {
            text != current && edited(text).is_some_and(|it| has_same_lines(&it, current))
        };
        if let Some(text) = revert(old, &new, current, is_reverse) {
            return Setting::InEffect(text);
        }
        if let Self::SetYaml { key, .. } | Self::RemoveYaml { key } = self {
            return yaml_setting(key, old, &new, current).unwrap_or(Setting::Overwritten);
        }
        let again = edited(current).filter(|again| again != current);
        let back =
            again.and_then(|again| revert(old, &new, &again, |it| has_same_lines(it, current)));
        if back.is_some() { Setting::Back } else { Setting::Overwritten }
    }
}

/// An edit that adds a line puts it last, so a later line may come before or after it.
fn has_same_lines(one: &str, other: &str) -> bool {
    one.lines().sorted().eq(other.lines().sorted())
}

/// By value, so that it also works after a tool has written the whole file in another layout.
fn yaml_setting(key: &[String], old: &str, new: &str, current: &str) -> Option<Setting> {
    let path = key.iter().map(String::as_str).collect_vec();
    let value = |text| Some(yaml::parse(text).ok()?.at(&path).map(yaml::Node::to_json));
    let (old, now) = (value(old)?, value(current)?);
    if now == old {
        return Some(Setting::Back);
    }
    let text = old.map_or_else(|| yaml::remove(current, key), |old| yaml::set(current, key, &old));
    (now == value(new)?).then_some(Setting::InEffect(text.ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::inventory::InventoryEdit;

    fn in_effect(text: &str) -> Setting {
        Setting::InEffect(text.to_owned())
    }

    #[test]
    fn a_yaml_setting_is_judged_by_its_value() {
        let edit = Edit::set_yaml(&["a", "b"], json!(2));
        let setting = |current| edit.setting_in("f.yaml", "a:\n  b: 1 # why\nc: 1\n", current);
        assert_eq!(setting("a:\n  b: 2 # why\nc: 5\n"), in_effect("a:\n  b: 1 # why\nc: 5\n"));
        assert_eq!(setting("c: 1\na: {b: 2}\n"), in_effect("c: 1\na: {b: 1}\n"));
        assert_eq!(setting("a: {b: 1}\n"), Setting::Back);
        for other in ["a:\n  b: 3 # why\nc: 1\n", "a: ["] {
            assert_eq!(setting(other), Setting::Overwritten);
        }
    }

    #[test]
    fn a_variable_is_taken_back_beside_a_later_edit() {
        let edit = Edit::SetVariable { name: "N".into(), value: "new".into() };
        assert_eq!(edit.setting_in("f", "A=1\n", "A=1\nN=new\nB=2\n"), in_effect("A=1\nB=2\n"));
        assert_eq!(edit.setting_in("f", "A=1\n", "A=2\n"), Setting::Back);
        let setting = |current| edit.setting_in("f", "N=\"old\"\n", current);
        assert_eq!(setting("# x\nN=new\n"), in_effect("# x\nN=\"old\"\n"));
        assert_eq!(setting("# x\nN=\"old\"\n"), Setting::Back);
        assert_eq!(setting("N=third\n"), Setting::Overwritten);

        let edit = Edit::AddToVariable { name: "L".into(), items: vec!["b".into()] };
        assert_eq!(edit.setting_in("f", "L='a'\n", "L='z,a,b'\n"), in_effect("L='z,a'\n"));
    }

    #[test]
    fn a_removed_host_is_listed_again_and_never_twice() {
        let edit = InventoryEdit::RemoveFromGroup { host: "e1".into(), group: "nodes".into() };
        let old = "[etcd]\ne1\n[nodes]\nn1\ne1 a=1\n";
        let setting =
            |current: &str| Edit::Inventory(edit.clone()).setting_in("hosts", old, current);
        assert_eq!(setting("[etcd]\ne1 a=1\n[nodes]\nn1\nn2\n"), in_effect(&format!("{old}n2\n")));
        assert_eq!(setting(&format!("# x\n{old}")), Setting::Back);
        assert_eq!(setting("[etcd]\ne1\n[nodes]\nn1\ne1 a=2\n"), Setting::Overwritten);
    }
}
