use crate::{
    engine::{Check, Evidence, Finding},
    formats::program::Program,
    model::{
        Budget, Cx, Kind, MutatingWebhooks, Need, REMINDER, SavedObject, Unknown,
        ValidatingWebhooks,
    },
};

pub struct PolicyRelaxed;

impl Check for PolicyRelaxed {
    fn needs(&self) -> &'static [Need] {
        &[SavedObject::NEED, Budget::NEED, MutatingWebhooks::NEED, ValidatingWebhooks::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |subject: &str, marked: &str, reminder: &str| {
            Finding::new(subject, "a fix has relaxed it, and has not been undone")
                .with([Evidence::new(marked, format!("{REMINDER}: {reminder}"))])
                .advising(format!(
                    "Once the work is over, find the run with `{Program} runs` and undo it. Without its \
                     journal, restore the old value that the mark or the copy holds, and remove that."
                ))
        };
        let budgets = cx.seen::<Budget>().map(|it| (&it.object, &it.reminder));
        let webhooks = cx.webhook_sets().map(|it| (&it.object, &it.reminder));
        let marked = budgets.chain(webhooks).filter_map(|(object, reminder)| {
            let name = object.to_string();
            Some(finding(&name, &name, reminder.as_ref()?))
        });
        let deleted =
            cx.seen::<SavedObject>().map(|it| finding(&it.original, &it.copy, &it.reminder));
        Ok(marked.chain(deleted).collect())
    }
}
