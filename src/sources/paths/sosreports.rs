//! Takes the files of the sosreports in one folder or archive, and opens only those with a use.

use std::{
    collections::BTreeMap,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use itertools::Itertools;

use super::{
    ReadLog, file,
    item::{Content, Item},
    limits::Limits,
};
use crate::{
    model::LogFacts,
    sources::{
        oc_output::OcOutput,
        saved::Saved,
        sosreport::{Journal, Sosreport, Use, use_of},
    },
};

/// By their top folders.
#[derive(Default)]
pub struct Sosreports(BTreeMap<PathBuf, Unpacked>);

/// One sosreport, with what it holds besides the facts of its host.
#[derive(Default)]
pub struct Unpacked {
    pub report: Sosreport,
    pub logs: Vec<LogFacts>,
    pub saved: Vec<Saved>,
}

impl Sosreports {
    /// `container` is the folder or the archive, and `root` and `path` start in it.
    pub fn of(&mut self, container: &Path, root: &Path) -> &mut Unpacked {
        // A report's folder has the name of its archive, so either would do for the user.
        let name = if container.is_dir() { container.join(root) } else { container.to_owned() };
        let new = || Unpacked { report: Sosreport::new(name), ..Unpacked::default() };
        self.0.entry(root.to_owned()).or_insert_with(new)
    }

    pub fn into_items(self, read_log: ReadLog) -> impl Iterator<Item = Item> {
        self.0.into_values().map(|mut it| {
            let name = it.report.name.clone();
            if it.report.hostname().is_none() {
                let reason = "a sosreport that lacks its host's name; run sosreport with its default plugins";
                return Item::failed(&name, reason);
            }
            let logs = it.report.recent_logs().map(|(name, mut lines)| read_log(&name, &mut lines));
            match logs.try_collect::<_, Vec<_>, _>() {
                Ok(logs) => it.logs.extend(logs),
                Err(error) => return Item::failed(&name, format!("{error:#}")),
            }
            Item::read(&name, Content::Sosreport(it.into()))
        })
    }
}

impl Unpacked {
    /// `path` starts below the top folder. `content` is `None` for a link.
    pub fn add(
        &mut self,
        path: &Path,
        content: Option<&mut dyn Read>,
        read_log: ReadLog,
        limits: &Limits,
    ) -> Result<()> {
        let Some(purpose) = use_of(path) else { return Ok(()) };
        let Some(content) = content else {
            self.report.add(path, None);
            return Ok(());
        };
        let name = self.report.name.join(path);
        match purpose {
            Use::HostFile => self.report.add(path, Some(&file::text(content, limits)?)),
            Use::Journal | Use::SystemLog => {
                self.report.journals.push(Journal::read(path, content, purpose == Use::SystemLog)?);
            }
            Use::Table => {
                let text = file::text(content, limits)?;
                // Otherwise oc has found nothing, or has not reached the API.
                if text.starts_with("NAME") || text.starts_with("Name:") {
                    self.logs.push(read_log(&name.to_string_lossy(), &mut text.as_bytes())?);
                }
            }
            Use::Objects => {
                // sos names the file after its command, and asks for all nodes at once.
                let is_of_nodes = path.to_string_lossy().ends_with("_json_nodes");
                let listed = if is_of_nodes { name.join("all-nodes.json") } else { name.clone() };
                // With the API down, the file has only the error of oc.
                let output =
                    OcOutput::of_text(&listed, &file::text(content, limits)?).ok().flatten();
                self.saved.extend(output.map(|it| Saved::bundle(&name, it)));
            }
        }
        Ok(())
    }
}
