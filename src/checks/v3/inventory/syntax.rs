use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::SyntaxError,
    model::{Cx, Need, Unknown},
    plan::{Action, Edit, FileRef, Plan, StageKind, Task},
};

pub struct InventorySyntax;

impl Check for InventorySyntax {
    fn needs(&self) -> &'static [Need] {
        &[Need::InventoryText]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let evidence = |error: &SyntaxError| Evidence::in_inventory(&error.at, &error.text);
        let rejected = cx.inventory_error().into_iter().map(|error| {
            // These are not quoted: a stray line may be the middle of a secret.
            let further = error.further.iter();
            let further = further.map(|(line, why)| Evidence::new(&error.at.file, why).at(*line));
            Finding::new(&error.at.file, &error.message).with([evidence(error)]).with(further)
        });
        let doubts = doubts(cx);
        let by_file = doubts.sorted_by_key(|doubt| &doubt.at.file).chunk_by(|doubt| &doubt.at.file);
        let misread = by_file.into_iter().map(|(file, doubts)| {
            let doubts = doubts.collect_vec();
            Finding::new(file, doubts.iter().map(|doubt| &doubt.message).unique().join("; "))
                .with(doubts.into_iter().map(evidence))
        });
        Ok(rejected.chain(misread).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Ansible rejects or misreads the inventory again.");
        let subjects = subjects(findings);
        let errors = cx.inventory_error().into_iter().chain(doubts(cx));
        let files = errors.filter(|error| error.is_repairable).map(|error| &*error.at.file);
        let task = |path| {
            let file = FileRef::own(path);
            Task::new(path, [Action::edit_file(file, Edit::RepairInventory)])
        };
        let tasks = files.unique().filter(|path| subjects.contains(path)).map(task);
        plan.repair("Correct the syntax errors", StageKind::OneAtATime, tasks.collect());
        plan
    }
}

/// The lines that Ansible accepts and misreads. An inventory that it rejects has none.
fn doubts(cx: Cx<'_>) -> impl Iterator<Item = &SyntaxError> {
    let inventory = if cx.inventory_error().is_some() { None } else { cx.inventory().ok() };
    inventory.into_iter().flat_map(|inventory| inventory.doubts())
}
