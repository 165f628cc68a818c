//! A folder of `src/` imports only from the folders below it. Test code may import anything.

use std::{collections::BTreeSet, fs, path::Path, sync::LazyLock};

use regex::Regex;
use syn::{
    Attribute, ImplItem, Item, UseTree,
    visit::{self, Visit},
};

use crate::common::Sandbox;

/// Lowest first. Folders in the same row do not import each other.
const LAYERS: &[&[&str]] = &[
    &["formats"],
    &["model"],
    &["access"],
    &["sources"],
    &["diagnose"],
    &["plan"],
    &["engine"],
    &["checks"],
    &["journal"],
    &["apply", "report"],
    &["cli"],
];

fn layer(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&folder))
}

fn violations(src: &Path) -> Vec<String> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(src).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if src.join(&name).is_file() {
            if name != "lib.rs" && name != "main.rs" {
                found.insert(format!("{name} is not in a folder"));
            }
        } else if layer(&name).is_none() {
            found.insert(format!("{name}/ is not in LAYERS"));
        } else {
            Imports { src, module: vec![name], file: String::new(), found: &mut found }.read_file();
        }
    }
    found.into_iter().collect()
}

/// Follows `mod` declarations, so it never opens a file that only test code declares.
struct Imports<'a> {
    src: &'a Path,
    /// The current module's path from the crate root.
    module: Vec<String>,
    file: String,
    found: &'a mut BTreeSet<String>,
}

impl Imports<'_> {
    fn read_file(&mut self) {
        let stem = self.module.join("/");
        let file = [format!("{stem}.rs"), format!("{stem}/mod.rs")]
            .into_iter()
            .find(|file| self.src.join(file).is_file())
            .unwrap_or_else(|| panic!("there is no {stem}.rs and no {stem}/mod.rs"));
        let syntax = syn::parse_file(&fs::read_to_string(self.src.join(&file)).unwrap()).unwrap();
        let parent = std::mem::replace(&mut self.file, file);
        self.visit_file(&syntax);
        self.file = parent;
    }

    fn check_path(&mut self, path: &[String]) {
        let path: Vec<_> = path.iter().map(String::as_str).filter(|it| *it != "self").collect();
        let supers = path.iter().take_while(|it| **it == "super").count();
        let from_root = match path.first() {
            Some(&"crate") => &path[1..],
            _ if supers == self.module.len() => &path[supers..],
            _ => return,
        };
        // A glob or an alias of the root reaches every folder.
        let (own, target) = (&self.module[0], *from_root.first().unwrap_or(&"*"));
        if target != own && layer(target).is_none_or(|target| Some(target) >= layer(own)) {
            self.found.insert(format!("{} imports crate::{target}", self.file));
        }
    }

    fn check_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(it) => self.check_use(&with(&it.ident), &it.tree),
            UseTree::Group(it) => it.items.iter().for_each(|tree| self.check_use(prefix, tree)),
            UseTree::Name(it) => self.check_path(&with(&it.ident)),
            UseTree::Rename(it) => self.check_path(&with(&it.ident)),
            UseTree::Glob(_) => self.check_path(prefix),
        }
    }

    /// For the arguments of macros and attributes, which `syn` does not parse.
    fn check_text(&mut self, text: &str) {
        static PATH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b(crate|super)(\s*::\s*\w+)+").unwrap());
        for path in PATH.find_iter(text) {
            let path: Vec<_> = path.as_str().split("::").map(|it| it.trim().to_owned()).collect();
            self.check_path(&path);
        }
    }
}

impl Visit<'_> for Imports<'_> {
    fn visit_item(&mut self, item: &Item) {
        let attributes: &[Attribute] = match item {
            Item::Const(it) => &it.attrs,
            Item::Enum(it) => &it.attrs,
            Item::Fn(it) => &it.attrs,
            Item::Impl(it) => &it.attrs,
            Item::Macro(it) => &it.attrs,
            Item::Mod(it) => &it.attrs,
            Item::Static(it) => &it.attrs,
            Item::Struct(it) => &it.attrs,
            Item::Trait(it) => &it.attrs,
            Item::Type(it) => &it.attrs,
            Item::Use(it) => &it.attrs,
            _ => &[],
        };
        if !is_test_code(attributes) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Const(it) if is_test_code(&it.attrs) => {}
            ImplItem::Fn(it) if is_test_code(&it.attrs) => {}
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.module.push(module.ident.to_string());
        match module.content {
            Some(_) => visit::visit_item_mod(self, module),
            None => self.read_file(),
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.check_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.check_path(&path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.check_text(&call.tokens.to_string());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.check_text(&list.tokens.to_string());
    }

    /// `pub(crate)` and `pub(super)` import nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_test_code(attributes: &[Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

#[test]
fn each_folder_imports_only_from_lower_layers() {
    let found = violations(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(found.is_empty(), "in src/:\n{}", found.join("\n"));
}

fn violations_in(files: &[(&str, &str)]) -> Vec<String> {
    let src = Sandbox::new();
    for (name, code) in files {
        src.write(name, code);
    }
    violations(&src.path(""))
}

#[test]
fn every_form_of_import_is_seen() {
    for code in [
        "use crate::cli;",
        "use crate::{model::A, cli::{B, C as D}};",
        "use super::super::cli::*;",
        "mod inner { use super::super::super::cli::A; }",
        "fn f(_: Vec<crate::cli::A>) {}",
        "fn f() { self::super::super::cli::g() }",
        r#"fn f() { println!("{}", crate::cli::A) }"#,
        r#"#[serde(with = "crate::cli::a")] struct A;"#,
        "#[cfg(not(test))] use crate::cli;",
    ] {
        let found = violations_in(&[("plan/mod.rs", "mod step;"), ("plan/step.rs", code)]);
        assert_eq!(found, ["plan/step.rs imports crate::cli"], "{code}");
    }
}

#[test]
fn lower_layers_and_test_code_are_allowed() {
    let code = "
        use crate::{model::A, plan::B};
        /// See [`crate::cli`].
        pub(crate) mod cli { use super::cli; }
        #[cfg(test)] mod tests;
        #[cfg(test)] use crate::cli::C;
        impl B { #[cfg(test)] fn f(_: crate::cli::C) {} }";
    let files = [("lib.rs", ""), ("plan/mod.rs", code), ("plan/tests.rs", "use crate::cli;")];
    assert_eq!(violations_in(&files), [""; 0]);
}

#[test]
fn peers_root_globs_loose_files_and_unlisted_folders_are_refused() {
    let found = violations_in(&[
        ("apply/mod.rs", "use crate::report;"),
        ("model/mod.rs", "use super::*;"),
        ("report/mod.rs", "use super::apply;"),
        ("util.rs", ""),
        ("web/mod.rs", ""),
    ]);
    let expected = [
        "apply/mod.rs imports crate::report",
        "model/mod.rs imports crate::*",
        "report/mod.rs imports crate::apply",
        "util.rs is not in a folder",
        "web/ is not in LAYERS",
    ];
    assert_eq!(found, expected);
}
