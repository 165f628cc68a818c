use crate::{
    engine::{Check, Evidence, Finding},
    formats::program::Program,
    model::{Cluster, Facts, Need, REMINDER},
};

pub struct PolicySetAside;

impl Check for PolicySetAside {
    fn needs(&self) -> &'static [Need] {
        &[Need::SetAside, Need::Budgets, Need::Webhooks]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Cluster { budgets, webhooks, set_aside, .. } = &facts.cluster;
        let finding = |subject: &str, marked: &str, reminder: &str| {
            Finding::new(subject, "a fix has loosened it, and has not been undone")
                .with([Evidence::new(marked, format!("{REMINDER}: {reminder}"))])
                .advising(format!(
                    "Once the work is over, find the run with `{Program} runs` and undo it."
                ))
        };
        let budgets = budgets.items().iter().map(|it| (&it.object, &it.reminder));
        let webhooks = webhooks.items().iter().map(|it| (&it.object, &it.reminder));
        let marked = budgets.chain(webhooks).filter_map(|(object, reminder)| {
            let name = object.to_string();
            Some(finding(&name, &name, reminder.as_ref()?))
        });
        let deleted =
            set_aside.items().iter().map(|it| finding(&it.original, &it.copy, &it.reminder));
        marked.chain(deleted).collect()
    }
}
