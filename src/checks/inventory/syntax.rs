use itertools::Itertools;

use crate::{
    checks::{Check, Evidence, Finding},
    facts::{Facts, Need},
    inventory::SyntaxError,
};

pub struct InventorySyntax;

impl Check for InventorySyntax {
    fn needs(&self) -> &'static [Need] {
        &[Need::InventoryText]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let evidence = |error: &SyntaxError| Evidence::in_inventory(&error.at, &error.text);
        let rejected = facts
            .inventory_error
            .iter()
            .map(|error| Finding::new(&error.at.file, &error.message).with([evidence(error)]));
        let doubts = facts.inventory.known().into_iter().flat_map(|inventory| inventory.doubts());
        let by_file = doubts.sorted_by_key(|doubt| &doubt.at.file).chunk_by(|doubt| &doubt.at.file);
        let misread = by_file.into_iter().map(|(file, doubts)| {
            let doubts = doubts.collect_vec();
            Finding::new(file, doubts.iter().map(|doubt| &doubt.message).unique().join("; "))
                .with(doubts.into_iter().map(evidence))
        });
        rejected.chain(misread).collect()
    }
}
