//! One rule, ready to run.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{
    Place,
    cel::{Evaluator, Expression, Names, Template},
    hosts, inventory,
    spec::{HostRole, RuleSpec},
    steps::RuleStep,
};
use crate::{
    engine::Severity,
    formats::{
        fields::{EACH, Fields, ITEMS},
        pattern,
    },
    model::{KindId, Need},
};

/// What a rule judges, one by one.
pub enum Subjects {
    Objects(KindId),
    Hosts(HostRole),
    Variables(Vec<String>),
}

pub struct Rule {
    pub subjects: Subjects,
    /// By the name of their variable.
    pub lists: Vec<(String, KindId)>,
    pub names: Names,
    pub when: Expression,
    pub says: Template,
    pub evidence: Vec<Template>,
    pub advice: Option<Template>,
    pub severity: Severity,
    pub blocks_upgrade: bool,
    pub is_suspected: bool,
    pub steps: Vec<RuleStep>,
    pub impact: Option<String>,
    /// By variable, what any of its expressions reads.
    pub reads: Fields,
    pub needs: Vec<Need>,
}

impl Rule {
    /// `major` is the only major release to which it applies.
    pub fn compile(spec: &RuleSpec, place: &Place, major: Option<u16>) -> Result<Self> {
        let names = names_in(spec).with_context(|| place.to_string())?;
        let template = |text: &String, place: Place| Template::compile(text, &place, &names);
        let when = Expression::compile(&spec.when, place.at("when"), &names)?;
        let says = template(&spec.says, place.at("says"))?;
        let advice = spec.advice.as_ref().map(|it| template(it, place.at("advice"))).transpose()?;
        let evidence = spec.evidence.iter().enumerate();
        let evidence: Vec<_> =
            evidence.map(|(at, it)| template(it, place.at("evidence").at(at))).try_collect()?;
        let steps = spec.steps.iter().enumerate();
        let steps: Vec<_> = steps
            .map(|(at, it)| RuleStep::compile(it, &place.at("steps").at(at), &names))
            .try_collect()?;

        let mut reads = when.reads.clone();
        let templates = evidence.iter().chain(&advice).chain([&says]);
        templates.flat_map(Template::reads).for_each(|it| reads.merge(it));
        let is_pod = spec.objects.as_ref().is_some_and(|it| it.kind == "Pod");
        steps.iter().for_each(|step| step.add_reads(&mut reads, is_pod));
        let read_of = |variable| reads.get(variable).cloned().unwrap_or_default();

        let subjects = match (&spec.objects, spec.hosts) {
            (Some(objects), _) => Subjects::Objects(
                objects
                    .declare(read_of("object"), major)
                    .with_context(|| place.at("objects").to_string())?,
            ),
            (_, Some(role)) => Subjects::Hosts(role),
            _ => Subjects::Variables(names.subjects.clone()),
        };
        let lists = spec.with.iter().map(|(name, objects)| {
            let (list, mut fields) = (read_of(name), Fields::default());
            [EACH, ITEMS].iter().filter_map(|it| list.get(it)).for_each(|it| fields.merge(it));
            let kind = objects.declare(fields, major);
            anyhow::Ok((name.clone(), kind.with_context(|| place.at("with").at(name).to_string())?))
        });
        let lists: Vec<_> = lists.try_collect()?;

        let mut needs = (hosts::needs(&read_of("host")))
            .and_then(|of_hosts| Ok([of_hosts, inventory::needs(&reads)?].concat()))
            .with_context(|| place.at("when").to_string())?;
        needs.extend(lists.iter().map(|(_, kind)| Need::Objects(*kind)));
        if let Subjects::Objects(kind) = subjects {
            needs.insert(0, Need::Objects(kind));
            for (at, step) in steps.iter().enumerate() {
                step.check(kind.resource).with_context(|| place.at("steps").at(at).to_string())?;
            }
        }
        ensure!(
            !when.reads.named().all(|(name, _)| Evaluator::VARIABLES.contains(&name)),
            "{}: it reads nothing of what the rule judges",
            place.at("when")
        );
        Ok(Self {
            subjects,
            lists,
            names,
            when,
            says,
            evidence,
            advice,
            severity: spec.severity.unwrap_or(Severity::Critical),
            blocks_upgrade: spec.blocks_upgrade.unwrap_or(true),
            is_suspected: spec.suspected,
            steps,
            impact: spec.impact.clone(),
            reads,
            needs,
        })
    }
}

fn names_in(spec: &RuleSpec) -> Result<Names> {
    let mut names = match (&spec.objects, &spec.hosts, &spec.variables) {
        (Some(_), None, None) => Names::of(&["object"]),
        (None, Some(_), None) => Names::of(&[&["host"], &inventory::VARIABLES[..]].concat()),
        (None, None, Some(variables)) if !variables.is_empty() => Names::of_variables(variables),
        _ => bail!("a rule needs exactly one of `objects`, `hosts` and `variables`"),
    };
    ensure!(
        spec.steps.is_empty() || spec.objects.is_some(),
        "steps change API objects, so only a rule with `objects` can have them"
    );
    for name in spec.with.keys() {
        let is_taken =
            ["object", "host", "name"].iter().chain(&inventory::VARIABLES).contains(&&**name);
        ensure!(
            pattern!("^[a-zA-Z][a-zA-Z0-9_]*$").is_match(name)
                && !is_taken
                && !names.variables.contains(name),
            "a list in `with` cannot be called `{name}`"
        );
        names.variables.push(name.clone());
    }
    Ok(names)
}

impl Names {
    fn of(own: &[&str]) -> Self {
        let variables = own.iter().chain(&Evaluator::VARIABLES).map(|it| (*it).to_owned());
        Self { variables: variables.collect(), subjects: Vec::new() }
    }

    /// For a rule that judges each of these variables of the inventory.
    pub fn of_variables(subjects: &[String]) -> Self {
        Self { subjects: subjects.to_vec(), ..Self::of(&inventory::VARIABLES) }
    }
}
