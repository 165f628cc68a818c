//! Runs one rule on the facts.

use std::{collections::HashSet, ops::ControlFlow};

use anyhow::Result;
use itertools::Itertools;

use super::{
    cel::{Data, Evaluator, Failure, Names, Scope},
    hosts,
    inventory::{self, View},
    objects,
    rule::{Rule, Subjects},
    spec::HostRole,
};
use crate::{
    engine::{Evidence, Finding},
    formats::fields::Fields,
    model::{Cx, Gap, KindId, Need, quotable},
    plan::{Impact, Step},
};

const UNKNOWN_IMPACT: &str =
    "This is a team's own rule, so ocp-fix does not know what else follows from the change.";
/// A variable may be set on the line of each of thousands of hosts.
const MAX_LINES: usize = 20;

pub struct Run<'a> {
    rule: &'a Rule,
    cx: Cx<'a>,
    evaluator: Evaluator,
}

impl<'a> Run<'a> {
    pub fn new(rule: &'a Rule, cx: Cx<'a>) -> Self {
        let mut evaluator = Evaluator::new(cx);
        for (name, kind) in &rule.lists {
            // A part of a list could not show that something is missing, so it stays unknown.
            if cx.require(Need::Objects(*kind)).is_ok() {
                let objects = cx.documents(*kind).map(|it| Data::object(&it.value()));
                evaluator.bind(name, Data::list(objects));
            }
        }
        Self { rule, cx, evaluator }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let _ = match &self.rule.subjects {
            Subjects::Objects(kind) => self.of_objects(*kind, &mut findings),
            Subjects::Hosts(role) => self.of_hosts(*role, &mut findings),
            Subjects::Variables(names) => self.of_variables(names, &mut findings),
        };
        findings
    }

    /// The steps for each of these subjects that the rule finds.
    pub fn steps(&self, subjects: &HashSet<&str>) -> Vec<(String, Result<Vec<Step>>)> {
        let Subjects::Objects(kind) = self.rule.subjects else { return Vec::new() };
        // The fix of one object does not depend on another that could not be read.
        let found = self.cx.optional().documents(kind).filter_map(|document| {
            let object = document.object(kind);
            let subject =
                Some(objects::subject_of(&object)).filter(|it| subjects.contains(&**it))?;
            let json = document.value();
            let scope = self.evaluator.scope([("object", Data::object(&json))]);
            scope.holds(&self.rule.when).ok().filter(|holds| *holds)?;
            let steps = self.rule.steps.iter().map(|step| {
                let mut step = step.plan(self.cx, &object, &json, &scope)?;
                let impact = self.rule.impact.as_deref().unwrap_or(UNKNOWN_IMPACT);
                step.impacts.push(Impact::Overrules(impact.trim().to_owned()));
                Ok(step)
            });
            Some((subject, steps.collect()))
        });
        found.collect()
    }

    fn of_objects(&self, kind: KindId, findings: &mut Vec<Finding>) -> ControlFlow<()> {
        for document in self.cx.documents(kind) {
            let (object, json) = (document.object(kind), document.value());
            let scope = self.evaluator.scope([("object", Data::object(&json))]);
            let subject = objects::subject_of(&object);
            if self.holds(&subject, &scope)? {
                let lines = self.lines(&scope, || objects::evidence(self.read_of("object"), &json));
                findings.push(
                    self.finding(&subject, &scope).with(lines.map(|it| Evidence::new(&object, it))),
                );
            }
        }
        ControlFlow::Continue(())
    }

    fn of_hosts(&self, role: HostRole, findings: &mut Vec<Finding>) -> ControlFlow<()> {
        let (cx, reads) = (self.cx, &self.rule.reads);
        let hosts = cx.hosts().iter().filter(|host| role.includes(host)).collect_vec();
        if hosts.is_empty() {
            cx.unknown(Gap::left_out("hosts of the rule", "none is known; name them with -i"));
        }
        let reads_inventory = inventory::VARIABLES.iter().any(|name| reads.get(name).is_some());
        for host in hosts {
            let (data, json) =
                hosts::read(cx, host, reads.get("host").unwrap_or(&Fields::PRESENCE));
            let inventory = reads_inventory.then(|| cx.inventory().ok()).flatten();
            let view = inventory.and_then(|inventory| {
                let listing = cx.listing_of(host).or_else(|| {
                    cx.unknown(Gap::left_out(host.subject(), "the inventory does not list it"));
                    None
                });
                Some(View { inventory, host: listing? })
            });
            let variables = view.iter().flat_map(|view| view.variables(reads));
            let scope = self.evaluator.scope(variables.chain([("host", data)]));
            if self.holds(host.subject(), &scope)? {
                let lines = self.lines(&scope, || objects::evidence(self.read_of("host"), &json));
                let finding = self.finding(host.subject(), &scope);
                let finding = finding.with(lines.map(|it| Evidence::new(host.subject(), it)));
                findings.push(
                    finding.with(view.iter().flat_map(|it| it.evidence(&self.rule.when.reads))),
                );
            }
        }
        ControlFlow::Continue(())
    }

    fn of_variables(&self, names: &[String], findings: &mut Vec<Finding>) -> ControlFlow<()> {
        let Ok(inventory) = self.cx.inventory() else { return ControlFlow::Continue(()) };
        let matters = |name: &str| self.rule.needs.iter().any(|it| it.variable() == Some(name));
        let hosts = inventory.checked_hosts(matters);
        for name in names {
            let own = Names { subjects: vec![name.clone()], ..self.rule.names.clone() };
            let reads = self.rule.when.reads_with(&own).unwrap_or_default();
            let (mut finding, mut lines) = (None, Vec::new());
            for view in hosts.iter().map(|host| View { inventory, host }) {
                let variables = view.variables(&self.rule.reads).into_iter();
                let scope = self.evaluator.scope(variables.chain([("name", name.as_str().into())]));
                if self.holds(name, &scope)? {
                    lines.extend(view.evidence(&reads));
                    finding.get_or_insert_with(|| {
                        let own = self.lines(&scope, Vec::new).map(|it| Evidence::new(name, it));
                        self.finding(name, &scope).with(own)
                    });
                }
            }
            findings.extend(finding.map(|it| it.with(lines.into_iter().unique().take(MAX_LINES))));
        }
        ControlFlow::Continue(())
    }

    /// Records a gap for a subject that cannot be judged. It breaks once the budget is used up.
    fn holds(&self, subject: &str, scope: &Scope) -> ControlFlow<(), bool> {
        let gap = match scope.holds(&self.rule.when) {
            Ok(holds) => return ControlFlow::Continue(holds),
            Err(Failure::Unknown(None)) => return ControlFlow::Continue(false),
            Err(Failure::Unknown(Some(reason))) => Gap::left_out(subject, reason),
            Err(Failure::Mistake(reason)) => Gap::failure(subject, reason),
            Err(Failure::TooCostly(reason)) => {
                self.cx.unknown(Gap::failure("the rest of the rule's subjects", reason));
                return ControlFlow::Break(());
            }
        };
        self.cx.unknown(gap);
        ControlFlow::Continue(false)
    }

    fn finding(&self, subject: &str, scope: &Scope) -> Finding {
        let Rule { says, advice, severity, blocks_upgrade, is_suspected, .. } = self.rule;
        let finding = Finding::new(subject, quotable(&says.show(scope))).at_most(*severity);
        let finding = if *is_suspected { finding.suspected() } else { finding };
        Finding {
            advice: advice.as_ref().map(|it| it.show(scope)),
            ..finding.blocking_if(*blocks_upgrade)
        }
    }

    /// The rule's own lines of evidence, or else the usual ones.
    fn lines(
        &self,
        scope: &Scope,
        usual: impl FnOnce() -> Vec<String>,
    ) -> impl Iterator<Item = String> {
        let own = self.rule.evidence.iter().map(|it| it.show(scope)).collect_vec();
        let lines = if own.is_empty() { usual() } else { own };
        lines.into_iter().map(|line| quotable(&line)).filter(|line| !line.is_empty())
    }

    fn read_of(&self, variable: &str) -> &Fields {
        static NOTHING: Fields = Fields::PRESENCE;
        self.rule.when.reads.get(variable).unwrap_or(&NOTHING)
    }
}
