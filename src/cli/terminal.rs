//! Prompts and progress, all on standard error.

use std::{
    io::{self, IsTerminal},
    sync::{Mutex, PoisonError},
};

use console::Term;
use dialoguer::{Confirm, Select};

use super::explain::runbook;
use crate::{
    apply::{Decision, Prompter, RunEvent},
    engine::{Catalog, Choice, Finding, Remediation},
    plan::{Preview, Step},
    report::{
        page::{Page, Tone, printable},
        text,
    },
};

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub struct Terminal<'a> {
    catalog: &'a Catalog,
    asks: bool,
    /// The check whose evidence is on the screen already.
    presented: Mutex<String>,
}

impl<'a> Terminal<'a> {
    pub fn new(catalog: &'a Catalog, asks: bool) -> Self {
        Self { catalog, asks, presented: Mutex::default() }
    }

    fn present(&self, page: &mut Page, findings: &[&Finding]) {
        let mut presented = self.presented.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = findings
            .first()
            .filter(|first| first.id != *presented)
            .and_then(|first| self.catalog.get(&first.id).ok())
        {
            *presented = entry.id().to_owned();
            text::write_findings(page, 0, &entry.remediation, findings);
        }
    }
}

impl Prompter for Terminal<'_> {
    fn choose(&self, findings: &[&Finding], choice: &Choice) -> Option<String> {
        let mut page = spaced();
        self.present(&mut page, findings);
        page.gap();
        page.tell();
        let items = choice
            .values
            .iter()
            .map(|(value, meaning)| printable(&format!("{value}: {meaning}")).into_owned());
        let index = answer(
            Select::new().with_prompt(choice.question).items(items).default(0).interact_opt(),
        )?;
        Some(choice.values[index].0.clone())
    }

    fn decide(
        &self,
        remediation: &Remediation,
        findings: &[&Finding],
        preview: &Preview,
    ) -> Decision {
        const ANSWERS: [(&str, Option<Decision>); 5] = [
            ("apply", Some(Decision::Apply)),
            ("step by step", Some(Decision::StepByStep)),
            ("skip", Some(Decision::Skip)),
            ("explain", None),
            ("quit", Some(Decision::Quit)),
        ];
        let mut page = spaced();
        self.present(&mut page, findings);
        text::write_plan(&mut page, preview);
        loop {
            page.gap();
            page.tell();
            // Nothing is preselected, so an Enter typed ahead applies nothing.
            let prompt = Select::new()
                .with_prompt(format!("Fix {}? (arrow keys, then Enter)", remediation.id))
                .items(ANSWERS.map(|(label, _)| label));
            match answer(prompt.interact_opt())
                .map_or(Some(Decision::Quit), |index| ANSWERS[index].1)
            {
                Some(decision) => return decision,
                None => page = runbook(remediation),
            }
        }
    }

    fn confirm_step(&self, subject: &str, step: &Step) -> bool {
        confirm(&format!("{subject}: {step}?"))
    }

    fn confirm(&self, consequences: &[String], question: &str) -> bool {
        let mut page = Page::default();
        consequences.iter().for_each(|line| page.prose(0, Tone::Caution, line));
        page.tell();
        !self.asks || confirm(question)
    }

    fn on_event(&self, event: RunEvent) {
        let mut page = Page::default();
        match event {
            RunEvent::Overview(fixes) => text::write_overview(&mut page, fixes),
            RunEvent::Offer { number, total } => {
                page = spaced();
                page.line(0, Tone::Strong, &format!("Fix {number} of {total}"));
            }
            RunEvent::Stage(title) => page.line(0, Tone::Strong, title),
            RunEvent::Step { subject, description } => {
                page.spans(2, &[(Tone::Faint, &format!("{subject}: ")), (Tone::Plain, description)])
            }
            RunEvent::Warning(text) => page.prose(0, Tone::Caution, text),
        }
        page.tell();
    }
}

fn spaced() -> Page {
    let mut page = Page::default();
    page.spans(0, &[]);
    page
}

/// With no default, a bare Enter is no answer, and the question stays.
fn confirm(question: &str) -> bool {
    let prompt = Confirm::new().with_prompt(printable(question)).wait_for_newline(true);
    answer(prompt.interact().map(Some)) == Some(true)
}

/// Ctrl-C or a lost terminal is an answer too: no.
fn answer<T>(result: dialoguer::Result<Option<T>>) -> Option<T> {
    result.inspect_err(|_| drop(Term::stderr().show_cursor())).ok().flatten()
}
