//! Which files an edit must go into to take effect.

use std::sync::Arc;

use itertools::Itertools;

use super::{InventoryEdit, VariableChange, VariableEdit};
use crate::formats::inventory::{
    InventoryFacts, InventoryHost, Scope, facts::FileFacts, vars_files,
};

impl InventoryFacts {
    /// The files to apply the edit to, or why it must be made by hand.
    pub fn files_for(&self, edit: &InventoryEdit) -> Result<Vec<String>, String> {
        let files = match edit {
            InventoryEdit::SetHostVariable { host, name, .. } => {
                vec![self.file_for_host_variable(host, name)?]
            }
            InventoryEdit::SetGroupVariable { group, name, .. } => {
                vec![self.file_for_group_variable(group, name)?]
            }
            InventoryEdit::AddToGroup { host, group } => {
                let declaring = self.groups.get(group).into_iter().flat_map(|group| &group.files);
                let listing = self.host(host).into_iter().flat_map(|host| &host.listings);
                let files = declaring.chain(listing.map(|listing| &listing.at.file));
                vec![self.first_editable(files).ok_or_else(|| unknown(group))?]
            }
            InventoryEdit::RemoveFromGroup { host, group } => {
                self.files_that_group(self.known_host(host)?, group)?
            }
            InventoryEdit::RenameHost { from, to } => {
                if from != to && self.host(to).is_some() {
                    return Err(format!(
                        "{to} is in the inventory too; merge the two hosts by hand"
                    ));
                }
                self.known_host(from)?.listings.iter().map(|listing| &listing.at.file).collect()
            }
        };
        files.into_iter().unique().map(|file| self.editable(file)).collect()
    }

    /// Every file that defines the variable, also where another file overrides it.
    pub fn files_defining(&self, edit: &VariableEdit) -> Result<Vec<String>, String> {
        let name = edit.name.as_str();
        if edit.change != VariableChange::DropPasswordFiles && self.refers_to(name) {
            return Err(format!("another value refers to {name}; change both by hand"));
        }
        let defines = |(_, line): &(usize, String)| {
            line.match_indices(name).any(|(at, _)| {
                let (before, after) = (&line[..at], line[at + name.len()..].trim_start());
                (before.is_empty() || before.ends_with(' ')) && after.starts_with(['=', ':'])
            })
        };
        let overridden = self.files.iter().filter(
            |(_, facts)| matches!(facts, FileFacts::Excerpt(lines) if lines.iter().any(defines)),
        );
        let winning = self.definitions(name).map(|variable| &variable.at.file);
        let files = winning.chain(overridden.map(|(file, _)| file));
        files.unique().map(|file| self.editable(file)).collect()
    }

    fn file_for_host_variable(&self, host: &str, name: &str) -> Result<&Arc<str>, String> {
        let host = self.known_host(host)?;
        self.require_known(name, &host.vars_files)?;
        let own = host.variable(name).filter(|variable| matches!(variable.scope, Scope::Host(_)));
        let vars_files = host.vars_files.iter().rev();
        let file = match own {
            Some(own) => self.first_editable([&own.at.file].into_iter().chain(vars_files)),
            None => {
                let listings = host.listings.iter().rev().map(|listing| &listing.at.file);
                self.first_editable(listings.chain(vars_files))
            }
        };
        file.ok_or_else(|| unknown(&host.name))
    }

    fn file_for_group_variable(&self, group_name: &str, name: &str) -> Result<&Arc<str>, String> {
        let group = self.groups.get(group_name).ok_or_else(|| unknown(group_name))?;
        self.require_known(name, &group.vars_files)?;
        let own = group.variables.get(name).map(|variable| &variable.at.file);
        let winner = self.group_variable(group_name, name).map(|variable| &variable.at.file);
        let vars_files = group.vars_files.iter().rev();
        match winner {
            // An ancestor's `group_vars` override everything except this group's own `group_vars`.
            Some(file) if winner != own && vars_files::owner(file).is_some() => {
                self.first_editable(vars_files).ok_or_else(|| {
                    format!("{file} would override {name}; set it there, or in group_vars/{group_name}.yml")
                })
            }
            _ => {
                let declaring = group.files.iter().filter(|_| own.is_none());
                let listing = self.members(group_name).flat_map(|host| &host.listings);
                let implicit = listing.map(|listing| &listing.at.file).filter(|_| group.files.is_empty());
                let files = own.into_iter().chain(declaring).chain(vars_files).chain(implicit);
                self.first_editable(files).ok_or_else(|| unknown(group_name))
            }
        }
    }

    fn files_that_group<'a>(
        &self,
        host: &'a InventoryHost,
        group: &str,
    ) -> Result<Vec<&'a Arc<str>>, String> {
        let (direct, others): (Vec<_>, Vec<_>) =
            host.listings.iter().partition(|listing| listing.group == group);

        if let Some(listing) = others.iter().find(|listing| self.is_within(&listing.group, group)) {
            let (host, child) = (&host.name, &listing.group);
            return Err(format!(
                "{host} is in {group} through its child group {child}; regroup it by hand"
            ));
        }
        Ok(direct.into_iter().map(|listing| &listing.at.file).collect())
    }

    /// Refuses unless every place that could override the variable has been read.
    fn require_known(&self, name: &str, vars_files: &[Arc<str>]) -> Result<(), String> {
        if !self.has_value_of(name) {
            return Err(format!("{name} was not collected; scan the inventory again"));
        }
        vars_files.iter().try_for_each(|file| self.editable(file).map(drop))
    }

    fn known_host(&self, name: &str) -> Result<&InventoryHost, String> {
        self.host(name).ok_or_else(|| unknown(name))
    }

    /// If no file is editable, returns the first, so that the error explains why that one is not.
    fn first_editable<'a>(
        &self,
        files: impl Iterator<Item = &'a Arc<str>>,
    ) -> Option<&'a Arc<str>> {
        files.find_or_first(|file| self.editable(file).is_ok())
    }

    fn editable(&self, file: &str) -> Result<String, String> {
        match self.files.get(file) {
            Some(FileFacts::Excerpt(_)) => Ok(file.to_owned()),
            Some(FileFacts::Vaulted) => {
                Err(format!("{file} is encrypted; make the change with `ansible-vault edit`"))
            }
            _ => Err(format!(
                "{file} is a dynamic inventory; change the program, or the data that it reads"
            )),
        }
    }
}

fn unknown(name: &str) -> String {
    format!("{name} is not in the inventory; add it by hand")
}
