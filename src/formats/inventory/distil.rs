//! Reduces an inventory to its facts.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    InventoryFacts, InventoryHost, Listing, Outline, Variable, excerpt,
    facts::{FileFacts, GroupFacts, Profile},
    ini,
    model::{self, Content, Definition, Inventory, Layer, Spelling, VarsFile},
    template::{self, Resolver, Secrets, Viewpoint},
};
use crate::formats::mask;

impl Inventory {
    /// Only the variables named in `wanted` are kept, masked.
    pub fn facts(&self, wanted: &[&str]) -> InventoryFacts {
        self.facts_with_outlines(wanted, &[])
    }

    /// Of the variables in `outlined`, the facts also hold the location and the [`Outline`].
    pub fn facts_with_outlines(&self, wanted: &[&str], outlined: &[&str]) -> InventoryFacts {
        let mut builder = FactsBuilder {
            inventory: self,
            wanted: wanted.iter().copied().collect(),
            outlined: outlined.iter().copied().collect(),
            resolver: Resolver::new(self, Secrets::Withhold),
            files: BTreeMap::new(),
            profiles: IndexMap::new(),
        };
        for (file, content) in &self.files {
            let facts = excerpt::of(content, &builder.wanted);
            builder.files.insert(file.clone(), facts);
        }
        let groups = self.groups.keys().enumerate();
        let hosts = self.hosts.keys().enumerate();
        InventoryFacts {
            wanted: wanted.iter().map(|&name| name.to_owned()).collect(),
            outlined: outlined.iter().map(|&name| name.to_owned()).collect(),
            referenced: self.mentioned_in_templates(&builder.wanted),
            groups: groups.map(|(index, name)| (name.clone(), builder.group(index))).collect(),
            hosts: hosts.map(|(index, name)| (name.clone(), builder.host(index))).collect(),
            profiles: builder.profiles.into_values().map(|(profile, _)| profile).collect(),
            files: builder.files,
            doubts: self.doubts.clone(),
        }
    }

    fn mentioned_in_templates(&self, names: &HashSet<&str>) -> BTreeSet<String> {
        let hosts = self.hosts.values().map(|host| (&host.variables, &host.vars_files));
        let groups = self.groups.values().map(|group| (&group.variables, &group.vars_files));
        let definitions = hosts.chain(groups).flat_map(|(own, files)| {
            own.values().chain(files.iter().flat_map(|file| file.variables.values()))
        });
        let templates = definitions.map(|it| &it.value).filter(|it| !template::is_constant(it));
        let mut mentioned = BTreeSet::new();
        for text in templates.unique().map(ToString::to_string) {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            mentioned.extend(words.filter(|word| names.contains(word)).map(str::to_owned));
        }
        mentioned
    }
}

struct FactsBuilder<'a> {
    inventory: &'a Inventory,
    wanted: HashSet<&'a str>,
    outlined: HashSet<&'a str>,
    resolver: Resolver<'a>,
    files: BTreeMap<Arc<str>, FileFacts>,
    /// By lineage, each with those of its variables that may differ from host to host.
    profiles: IndexMap<Vec<usize>, (Arc<Profile>, Vec<&'a str>)>,
}

impl<'a> FactsBuilder<'a> {
    fn group(&mut self, index: usize) -> GroupFacts {
        let inventory = self.inventory;
        let group = &inventory.groups[index];
        let lineage = inventory.lineage(&[index]);
        let view = Viewpoint { host: None, layers: inventory.group_layers(&lineage) };
        let members = inventory.members(index).into_iter();
        GroupFacts {
            members: members.map(|host| inventory.host_name(host).to_owned()).collect(),
            lineage: self.names(&lineage),
            variables: self.variables(&view, &inventory.group_layers(&[index])),
            files: group.files.iter().cloned().collect(),
            vars_files: paths(&group.vars_files),
        }
    }

    fn host(&mut self, index: usize) -> InventoryHost {
        let inventory = self.inventory;
        let host = &inventory.hosts[index];
        let profile = self.profile(inventory.lineage(&host.groups));
        let (shared, templated) = self.profiles[profile].clone();

        let own = host.vars_files.iter().map(|file| &file.variables).chain([&host.variables]);
        let own = own.flat_map(|variables| variables.keys().map(String::as_str));
        let view = Viewpoint { host: Some(index), layers: inventory.host_layers(index) };
        let mut variables = BTreeMap::new();
        for name in own.chain(templated) {
            if let Some(variable) = self.variable(&view, &view.layers, name)
                && shared.variables.get(name) != Some(&variable)
            {
                variables.insert(name.to_owned(), variable);
            }
        }
        InventoryHost {
            name: inventory.host_name(index).to_owned(),
            profile,
            shared,
            variables,
            listings: host.listings.iter().map(|listing| self.listing(listing)).collect(),
            vars_paths: host.vars_paths.clone(),
            vars_files: paths(&host.vars_files),
        }
    }

    fn profile(&mut self, lineage: Vec<usize>) -> usize {
        if let Some(index) = self.profiles.get_index_of(&lineage) {
            return index;
        }
        let view = Viewpoint { host: None, layers: self.inventory.group_layers(&lineage) };
        let profile = Profile {
            groups: self.names(&lineage),
            variables: self.variables(&view, &view.layers),
        };
        let is_templated = |name: &&str| {
            model::find(&view.layers, name)
                .is_some_and(|(_, found)| !template::is_constant(&found.value))
        };
        let templated = self.wanted.union(&self.outlined).copied().filter(is_templated).collect();
        self.profiles.insert_full(lineage, (Arc::new(profile), templated)).0
    }

    fn variables(
        &mut self,
        view: &Viewpoint<'a>,
        layers: &[Layer<'a>],
    ) -> BTreeMap<String, Variable> {
        let names = layers.iter().flat_map(|layer| layer.variables.keys());
        names.filter_map(|name| Some((name.clone(), self.variable(view, layers, name)?))).collect()
    }

    fn variable(
        &mut self,
        view: &Viewpoint<'a>,
        layers: &[Layer<'a>],
        name: &str,
    ) -> Option<Variable> {
        let (is_wanted, is_outlined) = (self.wanted.contains(name), self.outlined.contains(name));
        let (layer, definition) =
            (is_wanted || is_outlined).then(|| model::find(layers, name))??;
        let value = self.resolver.resolve(view, &definition.value);
        Some(Variable {
            outline: is_outlined.then(|| Outline::of(&definition.value, value.as_ref())).flatten(),
            value: value.filter(|_| is_wanted).map(|value| mask::value(name, &value)),
            at: definition.at.clone(),
            text: if is_wanted {
                masked_line(name, definition)
            } else {
                line_without_value(name, definition)
            },
            scope: layer.scope(),
        })
    }

    fn listing(&self, listing: &Listing) -> Listing {
        let file = &listing.at.file;
        let text = match (self.inventory.files.get(file), self.files.get(file)) {
            (Some(Content::Ini(_)), Some(FileFacts::Excerpt(lines))) => lines
                .binary_search_by_key(&listing.at.line, |(number, _)| *number)
                .map_or_else(|_| listing.text.clone(), |index| lines[index].1.clone()),
            (Some(Content::Tree(_)), _) => format!("{}:", listing.text),
            _ => listing.text.clone(),
        };
        Listing { text, ..listing.clone() }
    }

    fn names(&self, groups: &[usize]) -> Vec<String> {
        groups.iter().map(|&group| self.inventory.group_name(group).to_owned()).collect()
    }
}

fn paths(files: &[VarsFile]) -> Vec<Arc<str>> {
    files.iter().map(|file| file.file.clone()).collect()
}

fn line_without_value(name: &str, definition: &Definition) -> String {
    let separator = if definition.spelling.is_some() { "=" } else { ": " };
    [name, separator, mask::MASK].concat()
}

fn masked_line(name: &str, definition: &Definition) -> String {
    let value = &definition.value;
    match &definition.spelling {
        Some(Spelling { pattern: Some(pattern), assignment }) => {
            format!("{pattern} {}", ini::masked(name, value, assignment, true))
        }
        Some(Spelling { assignment, .. }) => ini::masked(name, value, assignment, false),
        None if value.is_array() || value.is_object() => format!("{name}:"),
        None => format!("{name}: {}", crate::formats::yaml::inline(&mask::value(name, value))),
    }
}
