//! Works out what undoing a change takes now. Only the change's own setting is judged.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::places::{Places, state_of};
use crate::{
    formats::yaml,
    journal::{Change, Place, State},
    model::{Kind, NODE_CONFIG, Namespace, NodeGroup, beside},
    plan::{FileRef, ObjectField, Setting, Step},
};

pub enum Reversal {
    /// The place is as the change left it.
    Restore,
    /// The file has a later edit, which stays. It goes from the state `from` to this text.
    Rewrite { from: State, text: String },
    /// Someone has restored it already.
    Back,
    /// What was changed no longer exists. The text says how.
    Gone(&'static str),
    /// Someone else has changed the same setting.
    Conflict,
}

impl Reversal {
    pub fn describe(&self, place: &Place) -> String {
        match self {
            Self::Restore => format!("restore {place}"),
            Self::Rewrite { .. } => {
                format!("restore its setting in {place}, and keep the later edit")
            }
            Self::Back => format!("{place} is restored already"),
            Self::Gone(how) => format!("{place} {how}, so there is nothing to restore"),
            Self::Conflict => format!(
                "{place} was changed by someone else since, and ocp-fix will not overwrite that; revert that edit, or finish by hand"
            ),
        }
    }
}

/// Judges changes from the newest to the oldest, each as if those before it had been reversed.
/// It changes nothing.
pub struct Forecast<'a> {
    places: Places<'a>,
    run: &'a str,
    states: HashMap<Place, State>,
    contents: HashMap<FileRef, Option<Vec<u8>>>,
    /// The old path and the present one of each rename that is taken as reversed.
    renames: Vec<(FileRef, FileRef)>,
}

impl<'a> Forecast<'a> {
    pub fn new(places: Places<'a>, run: &'a str) -> Self {
        Self { places, run, states: HashMap::new(), contents: HashMap::new(), renames: Vec::new() }
    }

    pub fn reversal(&mut self, change: &Change, step: &Step) -> Result<Reversal> {
        let reversal = match &change.place {
            Place::File(file) => return self.of_file(file, change, step),
            _ => self.of_other(change)?,
        };
        if let Reversal::Restore = reversal {
            self.states.insert(change.place.clone(), change.before.clone());
            if let Place::Name { file, to } = &change.place {
                self.renames.push((file.clone(), file.sibling(to)));
            }
        }
        Ok(reversal)
    }

    fn of_other(&self, Change { place, before, after }: &Change) -> Result<Reversal> {
        if self.is_gone(place)? {
            return Ok(Reversal::Gone("no longer exists"));
        }
        let state =
            self.states.get(place).cloned().map_or_else(|| self.places.observe(place), Ok)?;
        Ok(match (place, state) {
            (_, state) if state == *after => Reversal::Restore,
            (_, state) if state == *before => Reversal::Back,
            (_, None) => Reversal::Gone("no longer exists"),
            (Place::Original(deletion), _) if !deletion.comes_back => {
                Reversal::Gone("was created again by someone else")
            }
            _ => Reversal::Conflict,
        })
    }

    /// Whether what holds the place has been deleted: its object, its list item or its namespace.
    fn is_gone(&self, place: &Place) -> Result<bool> {
        let lacks = |field: &ObjectField| {
            let object = self.places.object(&field.object)?;
            Ok(object.is_none_or(|it| field.patch(&it, &serde_json::Value::Null).is_none()))
        };
        match place {
            Place::Metadata(entry) => lacks(&entry.field()),
            Place::Field(field) => lacks(field),
            Place::Original(deletion) => match &deletion.object.namespace {
                Some(name) => Ok(self.places.object(&Namespace::named(name))?.is_none()),
                None => Ok(false),
            },
            Place::File(_) | Place::Name { .. } | Place::ConfigMap(_) | Place::FirewallRule(_) => {
                Ok(false)
            }
        }
    }

    fn of_file(&mut self, file: &FileRef, change: &Change, step: &Step) -> Result<Reversal> {
        let current = self.content_of(file)?;
        let state = state_of(current.as_deref());
        let old =
            || change.before.as_ref().map(|it| self.places.backup(self.run, file, it)).transpose();
        if state == change.before {
            return Ok(Reversal::Back);
        }
        if state == change.after {
            self.require_old_kubeconfig(file, old()?.as_deref(), current.as_deref())?;
            self.contents.insert(file.clone(), old()?);
            return Ok(Reversal::Restore);
        }
        let Some(current) = current else { return Ok(Reversal::Gone("no longer exists")) };
        let Some(edit) = step.file_edit() else { return Ok(Reversal::Conflict) };
        let texts =
            old()?.and_then(|old| String::from_utf8(old).ok()).zip(String::from_utf8(current).ok());
        let Some((old, current)) = texts else { return Ok(Reversal::Conflict) };
        if file.path == NODE_CONFIG && self.is_a_node_group(&current) {
            return Ok(Reversal::Gone("was replaced by the sync pod"));
        }
        Ok(match edit.edit.setting_in(&file.path, &old, &current) {
            Setting::InEffect(text) => {
                self.require_old_kubeconfig(file, Some(text.as_bytes()), Some(current.as_bytes()))?;
                self.contents.insert(file.clone(), Some(text.clone().into()));
                Reversal::Rewrite { from: state, text }
            }
            Setting::Back => Reversal::Back,
            Setting::Overwritten => Reversal::Conflict,
        })
    }

    /// A later fix may have renamed the file, and the kubelet would not start without it.
    fn require_old_kubeconfig(
        &self,
        config: &FileRef,
        old: Option<&[u8]>,
        current: Option<&[u8]>,
    ) -> Result<()> {
        let kubeconfig = |content: Option<&[u8]>| {
            let content = content.filter(|_| config.path == NODE_CONFIG)?;
            let document = yaml::parse(str::from_utf8(content).ok()?).ok()?;
            Some(beside(NODE_CONFIG, document.at(&["masterKubeConfig"])?.as_str()?))
        };
        let Some(path) = kubeconfig(old).filter(|it| Some(it) != kubeconfig(current).as_ref())
        else {
            return Ok(());
        };
        let file = FileRef { path, ..config.clone() };
        ensure!(
            self.content_of(&file)?.is_some(),
            "the old config names {file}, which is gone; undo leftover-node-kubeconfig first, or put the file back"
        );
        Ok(())
    }

    fn content_of(&self, file: &FileRef) -> Result<Option<Vec<u8>>> {
        if let Some(content) = self.contents.get(file) {
            return Ok(content.clone());
        }
        let present = match self.renames.iter().find(|(old, _)| file.is_within(old)) {
            Some((old, new)) => {
                FileRef { path: file.path.replacen(&old.path, &new.path, 1), ..file.clone() }
            }
            None => file.clone(),
        };
        self.places.read(&present)
    }

    /// False also if the API cannot tell. The setting is then judged as in any other file.
    fn is_a_node_group(&self, text: &str) -> bool {
        let facts = self.places.site.look_up(NodeGroup::NEED.queries());
        facts.is_ok_and(|facts| {
            facts.cx().seen::<NodeGroup>().any(|group| group.is_written_as(text))
        })
    }
}
