use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::SyntaxError,
    model::{Facts, Need},
    plan::{Action, Edit, FileRef, Plan, StageKind, Task},
};

pub struct InventorySyntax;

impl Check for InventorySyntax {
    fn needs(&self) -> &'static [Need] {
        &[Need::InventoryText]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let evidence = |error: &SyntaxError| Evidence::in_inventory(&error.at, &error.text);
        let rejected = facts.inventory_error.iter().map(|error| {
            // These are not quoted: a stray line may be the middle of a secret.
            let further = error.further.iter();
            let further = further.map(|(line, why)| Evidence::new(&error.at.file, why).at(*line));
            Finding::new(&error.at.file, &error.message).with([evidence(error)]).with(further)
        });
        let doubts = doubts(facts);
        let by_file = doubts.sorted_by_key(|doubt| &doubt.at.file).chunk_by(|doubt| &doubt.at.file);
        let misread = by_file.into_iter().map(|(file, doubts)| {
            let doubts = doubts.collect_vec();
            Finding::new(file, doubts.iter().map(|doubt| &doubt.message).unique().join("; "))
                .with(doubts.into_iter().map(evidence))
        });
        rejected.chain(misread).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Ansible rejects or misreads the inventory again.");
        let subjects = subjects(findings);
        let slips = facts.inventory_error.iter().chain(doubts(facts));
        let files = slips.filter(|slip| slip.is_repairable).map(|slip| &*slip.at.file);
        let mend = |path| {
            let file = FileRef::own(path);
            Task::new(path, [Action::edit_file(file, Edit::RepairInventory)])
        };
        let tasks = files.unique().filter(|path| subjects.contains(path)).map(mend);
        plan.repair("Mend the slips", StageKind::OneAtATime, tasks.collect());
        plan
    }
}

fn doubts(facts: &Facts) -> impl Iterator<Item = &SyntaxError> {
    facts.inventory.known().into_iter().flat_map(|inventory| inventory.doubts())
}
