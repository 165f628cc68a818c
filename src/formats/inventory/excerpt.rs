//! Skeletons of inventory files: their groups, their hosts and only the wanted variables.

use std::collections::HashSet;

use super::{
    facts::FileFacts,
    ini::{self, Assignment, Kind, Section},
    model::Content,
    tree,
};
use crate::formats::yaml::Node;

/// No mapping has this key, so a path that ends in it keeps just its ancestors.
const NOTHING: &str = "\0";

pub fn of(content: &Content, wanted: &HashSet<&str>) -> FileFacts {
    FileFacts::Excerpt(match content {
        Content::Dynamic => return FileFacts::Dynamic,
        Content::Vaulted => return FileFacts::Vaulted,
        Content::Ini(text) => of_ini(text, wanted),
        Content::Tree(root) => of_tree(root, wanted),
        Content::Variables(root) => masked(root, &variable_paths(root, &[], wanted), &[]),
    })
}

fn of_ini(text: &str, wanted: &HashSet<&str>) -> Vec<(usize, String)> {
    let spell = |assignment: &Assignment, on_host_line| {
        let Assignment { name, value, span, .. } = assignment;
        let is_wanted = wanted.contains(name.as_str());
        is_wanted.then(|| ini::masked(name, value, &text[span.clone()], on_host_line))
    };
    let keep = |line: ini::Line| {
        let kept = match (&line.kind, line.section) {
            (Kind::Header, Section::Hosts) => format!("[{}]", line.group),
            (Kind::Header, Section::Vars) => format!("[{}:vars]", line.group),
            (Kind::Header, Section::Children) => format!("[{}:children]", line.group),
            (Kind::Child(name), _) => (*name).to_owned(),
            (Kind::Variable(assignment), _) => spell(assignment, false)?,
            (Kind::Hosts(hosts), _) => {
                let assignments = hosts.assignments.iter().filter_map(|one| spell(one, true));
                let pattern = ini::masked_host(&text[hosts.pattern_span.clone()]);
                assignments.fold(pattern, |line, assignment| line + " " + &assignment)
            }
        };
        Some((line.number, kept))
    };
    ini::parse(text).into_iter().flatten().filter_map(keep).collect()
}

fn of_tree(root: &Node, wanted: &HashSet<&str>) -> Vec<(usize, String)> {
    let (mut variables, mut structure) = (Vec::new(), Vec::new());
    for site in tree::sites(root) {
        for key in ["hosts", "children", "vars"] {
            let is_lone_name =
                key != "vars" && site.node.at(&[key]).and_then(Node::as_str).is_some();
            structure.push(if is_lone_name {
                site.below(&[key])
            } else {
                site.below(&[key, NOTHING])
            });
        }
        if let Some(node) = site.node.at(&["vars"]) {
            variables.extend(variable_paths(node, &site.below(&["vars"]), wanted));
        }
        for (pattern, node) in site.section("hosts") {
            structure.push(site.below(&["hosts", pattern, NOTHING]));
            variables.extend(variable_paths(node, &site.below(&["hosts", pattern]), wanted));
        }
    }
    masked(root, &variables, &structure)
}

fn variable_paths<'a>(
    mapping: &'a Node,
    path: &[&'a str],
    wanted: &HashSet<&str>,
) -> Vec<Vec<&'a str>> {
    let names = mapping.entries().map(|(name, _)| name).filter(|name| wanted.contains(name));
    names.map(|name| [path, &[name]].concat()).collect()
}

fn masked(root: &Node, variables: &[Vec<&str>], structure: &[Vec<&str>]) -> Vec<(usize, String)> {
    let mut root = root.clone();
    for path in variables {
        root.mask(path);
    }
    let paths: Vec<_> = variables.iter().chain(structure).map(Vec::as_slice).collect();
    root.excerpt(&paths)
}
