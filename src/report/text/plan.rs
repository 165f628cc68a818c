use super::name_list;
use crate::{
    plan::{Diff, Preview},
    report::page::{Page, Tone},
};

pub fn write_plan(page: &mut Page, preview: &Preview) {
    page.gap();
    page.line(2, Tone::Strong, &format!("Plan ({})", preview.risk.name()));
    for (number, stage) in (1..).zip(&preview.stages) {
        page.line(2, Tone::Strong, &format!("{number}. {}", stage.title));
        for task in &stage.tasks {
            page.line(5, Tone::Plain, &task.subject);
            for step in &task.steps {
                page.line(7, Tone::Plain, &format!("- {}", step.description));
                step.diff.iter().for_each(|diff| write_diff(page, diff));
            }
        }
    }
    for (service, hosts) in &preview.restarts {
        page.prose(
            2,
            Tone::Caution,
            &format!("Restarts {service} on {}.", name_list(hosts.iter().map(String::as_str))),
        );
    }
    for caution in &preview.cautions {
        page.prose(2, Tone::Caution, caution);
    }
}

fn write_diff(page: &mut Page, diff: &Diff) {
    for hunk in &diff.hunks {
        page.line(11, Tone::Faint, &format!("@@ line {}", hunk.line));
        hunk.removed.iter().for_each(|line| page.line(11, Tone::Bad, &format!("-{line}")));
        hunk.added.iter().for_each(|line| page.line(11, Tone::Good, &format!("+{line}")));
    }
}
