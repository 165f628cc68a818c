//! Changes to every definition of one variable in a file.

use std::{collections::BTreeMap, fmt, ops::Range};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{EditError, meaning::Meaning};
use crate::formats::{
    inventory::{
        PASSWORD_FILE_KEYS, PASSWORD_FILE_PROVIDER,
        ini::{self, Assignment, Kind, Line},
        literal, load, tree, vars_files,
    },
    splice::{Splice, spliced},
    yaml::{self, Node},
};

/// Journals store these, so their serialised form must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableEdit {
    pub name: String,
    pub change: VariableChange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VariableChange {
    Remove,
    RenameTo(String),
    /// From the htpasswd providers in a list of identity providers.
    DropPasswordFiles,
}

impl fmt::Display for VariableEdit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match &self.change {
            VariableChange::Remove => write!(f, "remove {name}"),
            VariableChange::RenameTo(new) => write!(f, "rename {name} to {new}"),
            VariableChange::DropPasswordFiles => write!(f, "drop the htpasswd path from {name}"),
        }
    }
}

impl VariableEdit {
    /// The file's text after the edit. The path only tells what kind of file it is.
    pub fn apply(&self, path: &str, text: &str) -> Result<String, EditError> {
        if load::is_vaulted(text) {
            return Err(EditError::Vaulted);
        }
        if !text.contains(&self.name) {
            return Err(EditError::NotListed(self.name.clone()));
        }
        if vars_files::owner(path).is_some() {
            return self.in_mapping(text, &yaml::parse(text)?, &[]);
        }
        let mut expected = Meaning::of(path, text)?;
        self.change_all(&mut expected.host_variables)?;
        self.change_all(&mut expected.group_variables)?;
        let edited = match tree::recognise(path, text)? {
            Some(root) => self.in_tree(text, &root)?,
            None => self.in_ini(text)?,
        };
        let is_exact = Meaning::of(path, &edited).is_ok_and(|meaning| meaning == expected);
        is_exact.then_some(edited).ok_or(EditError::SideEffects)
    }

    fn change_all(&self, all: &mut BTreeMap<(String, String), Value>) -> Result<(), EditError> {
        let own: Vec<_> = all.extract_if(.., |(_, name), _| *name == self.name).collect();
        for ((owner, name), value) in own {
            let displaced = match &self.change {
                VariableChange::Remove => None,
                VariableChange::RenameTo(new) => all.insert((owner, new.clone()), value),
                VariableChange::DropPasswordFiles => {
                    all.insert((owner, name), without_password_files(value))
                }
            };
            if displaced.is_some() {
                return Err(EditError::SideEffects);
            }
        }
        Ok(())
    }

    fn in_tree(&self, text: &str, root: &Node) -> Result<String, EditError> {
        let mut text = text.to_owned();
        for site in tree::sites(root) {
            let hosts = site.section("hosts").map(|(pattern, _)| site.below(&["hosts", pattern]));
            for path in hosts.chain([site.below(&["vars"])]) {
                text = self.in_mapping(&text, root, &path)?;
            }
        }
        Ok(text)
    }

    fn in_mapping(&self, text: &str, root: &Node, mapping: &[&str]) -> Result<String, EditError> {
        let path = [mapping, &[&self.name]].concat();
        let Some(definition) = root.at(&path) else {
            return Ok(text.to_owned());
        };
        let path: Vec<_> = path.into_iter().map(str::to_owned).collect();
        Ok(match &self.change {
            VariableChange::Remove => yaml::remove(text, &path)?,
            VariableChange::RenameTo(new) => yaml::rename(text, &path, new)?,
            VariableChange::DropPasswordFiles => password_file_keys(&definition.to_json())
                .into_iter()
                .try_fold(text.to_owned(), |text, (index, key)| {
                    yaml::remove_from_item(&text, &path, index, key)
                })?,
        })
    }

    fn in_ini(&self, text: &str) -> Result<String, EditError> {
        let mut splices = Vec::new();
        for line in ini::parse(text)? {
            let own = line.assignments().iter().filter(|assignment| assignment.name == self.name);
            splices.extend(own.filter_map(|assignment| self.splice(text, &line, assignment)));
        }
        Ok(spliced(text, splices))
    }

    fn splice(&self, text: &str, line: &Line, assignment: &Assignment) -> Option<Splice> {
        let is_on_host_line = matches!(line.kind, Kind::Hosts(_));
        let Range { start, end } = assignment.span;
        Some(match &self.change {
            VariableChange::Remove => {
                let start = text[..start].trim_end_matches([' ', '\t']).len();
                let rest = text[end..].split_inclusive('\n').next().filter(|_| !is_on_host_line);
                (start..end + rest.map_or(0, str::len), String::new())
            }
            VariableChange::RenameTo(new) => {
                (start..end, text[start..end].replacen(&self.name, new, 1))
            }
            VariableChange::DropPasswordFiles => {
                let value = without_password_files(assignment.value.clone());
                let new = (value != assignment.value).then(|| literal::write(&value))?;
                (assignment.value_span(), line.spell(new))
            }
        })
    }
}

/// Each with the index of its provider.
fn password_file_keys(providers: &Value) -> Vec<(usize, &'static str)> {
    let providers = providers.as_array().into_iter().flatten().enumerate();
    let htpasswd = providers.filter(|(_, provider)| provider["kind"] == PASSWORD_FILE_PROVIDER);
    htpasswd
        .flat_map(|(index, provider)| {
            let keys = PASSWORD_FILE_KEYS.into_iter().filter(|key| provider.get(key).is_some());
            keys.map(move |key| (index, key))
        })
        .collect()
}

fn without_password_files(mut providers: Value) -> Value {
    for (index, key) in password_file_keys(&providers) {
        if let Some(provider) = providers[index].as_object_mut() {
            provider.shift_remove(key);
        }
    }
    providers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(change: VariableChange, path: &str, text: &str) -> Result<String, EditError> {
        VariableEdit { name: "old".into(), change }.apply(path, text)
    }

    #[test]
    fn every_definition_goes_and_the_rest_stays() {
        for (path, text, left) in [
            (
                "hosts",
                "[a]\r\nh[1:2] old=\"x y\"  older=1 # old=2\r\n[a:vars]\r\n  old = 1\r\nb=old\r\nold=2",
                "[a]\r\nh[1:2]  older=1 # old=2\r\n[a:vars]\r\nb=old\r\n",
            ),
            (
                "hosts.yml",
                "a:\n  hosts:\n    h[1:2]: {old: 1, b: 2}\n  vars:\n    old: [1]\n    b: 3 # c\n",
                "a:\n  hosts:\n    h[1:2]: {b: 2}\n  vars:\n    b: 3 # c\n",
            ),
            ("group_vars/a.yml", "old: 1\nb: {old: 2}\n", "b: {old: 2}\n"),
        ] {
            assert_eq!(edited(VariableChange::Remove, path, text).unwrap(), left);
        }
    }

    #[test]
    fn a_new_name_never_displaces_a_definition() {
        let rename = |text| edited(VariableChange::RenameTo("new".into()), "hosts", text);
        assert_eq!(rename("h old='old'\ni new=1\n").unwrap(), "h new='old'\ni new=1\n");
        assert!(rename("h old=1 new=2\n").is_err());
    }

    #[test]
    fn only_an_htpasswd_provider_loses_its_path() {
        let other = "- {kind: Other, file: /b, key: !vault abc} # stays\n";
        let kind = format!("kind: {PASSWORD_FILE_PROVIDER}");
        for provider in [format!("- {kind}\n  filename: /a\n"), format!("- file: /a\n  {kind}\n")] {
            let text = format!("old:\n{provider}{other}");
            assert_eq!(
                edited(VariableChange::DropPasswordFiles, "host_vars/h", &text).unwrap(),
                format!("old:\n- {kind}\n{other}")
            );
        }
    }
}
