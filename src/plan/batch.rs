//! Joins the tasks that only edit the inventory, since each step reads and writes its whole file.

use indexmap::IndexMap;

use super::{Action, Edit, FileRef, Stage, Step, Task};
use crate::formats::inventory::InventoryEdit;

/// Up to this many are quick enough, and each can then be read, fail and be undone by itself.
const MOST_SINGLE_TASKS: usize = 20;

fn inventory_edit(step: &Step) -> Option<(&FileRef, &InventoryEdit)> {
    let step = step.file_edit().filter(|_| step.impacts.is_empty())?;
    if let Edit::Inventory(edit) = &step.edit { Some((&step.file, edit)) } else { None }
}

impl Stage {
    pub(super) fn join_inventory_edits(&mut self) {
        let only_edits = |task: &Task| task.steps.iter().all(|step| inventory_edit(step).is_some());
        if self.tasks.iter().filter(|task| only_edits(task)).count() <= MOST_SINGLE_TASKS {
            return;
        }
        let joined: Vec<_> = self.tasks.extract_if(.., |task| only_edits(task)).collect();
        let mut by_file: IndexMap<_, Vec<_>> = IndexMap::new();
        for (file, edit) in joined.iter().flat_map(|task| &task.steps).filter_map(inventory_edit) {
            by_file.entry(file).or_default().push(edit.clone());
        }
        let steps = by_file
            .into_iter()
            .map(|(file, edits)| Action::edit_file(file.clone(), Edit::InventoryBatch(edits)));
        let subject = format!("{} and {} more", joined[0].subject, joined.len() - 1);
        self.tasks.insert(0, Task::new(&subject, steps));
    }
}
