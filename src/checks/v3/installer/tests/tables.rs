//! Every row of the tables, in every release.

use std::collections::BTreeSet;

use crate::{
    checks::{
        testing::read_inventory,
        v3::installer::{
            config_paths::ConfigPathUnmounted,
            refusal::minors,
            removed::{REMOVALS, RemovedVariable},
            rule::Rule,
            rules::Rules,
        },
    },
    engine::Check,
    model::{Fact, Facts, Release, Releases},
};

const MINORS: [u16; 5] = [6, 7, 9, 10, 11];
const TABLES: [Rules; 7] = [
    Rules::CloudProvider,
    Rules::Images,
    Rules::Network,
    Rules::SessionSecrets,
    Rules::Settings,
    Rules::Unsupported,
    Rules::Versions,
];

fn facts_for(check: &dyn Check, lines: &str) -> Facts {
    let text = format!(
        "[OSEv3:children]\nmasters\nnodes\n[masters]\nm1\n[nodes]\nm1\nn1\n[OSEv3:vars]\n{lines}\n"
    );
    let needs: BTreeSet<_> = check.needs().iter().copied().collect();
    let mut facts = Facts::default();
    facts.inventory = Fact::Known(read_inventory(&text, &needs));
    facts
}

/// The releases in which `is_found` holds of the facts.
fn minors_where(mut facts: Facts, is_found: impl Fn(&Facts) -> bool) -> Vec<u16> {
    let holds = |minor: &u16| {
        facts.stated_release = Some(Release::new(3, *minor));
        facts.upgrade_to = facts.stated_release;
        is_found(&facts)
    };
    MINORS.into_iter().filter(holds).collect()
}

fn minors_of(releases: Releases) -> Vec<u16> {
    MINORS.into_iter().filter(|minor| releases.overlaps(minors(*minor, *minor))).collect()
}

fn minors_broken(table: Rules, rule: &Rule, name: &str, example: &str) -> Vec<u16> {
    minors_where(facts_for(&table, &example.replace('$', name)), |facts| {
        let findings = rule.findings(facts.cx(), &table.views(facts.cx()));
        let has_a_line =
            |it: &crate::engine::Finding| it.evidence.iter().any(|it| it.line.is_some());
        findings.iter().any(|finding| finding.subject == name && has_a_line(finding))
    })
}

fn for_each_row(test: impl Fn(Rules, &Rule, &str)) {
    for table in TABLES {
        for rule in table.table() {
            rule.variables.iter().for_each(|name| test(table, rule, name));
        }
    }
}

#[test]
fn each_rule_fails_its_example_in_its_releases_and_passes_the_look_alike() {
    for_each_row(|table, rule, name| {
        let broken = |example| minors_broken(table, rule, name, example);
        assert_eq!(broken(&rule.fails), minors_of(rule.releases), "{name}: {}", rule.fails);
        assert_eq!(broken(&rule.passes), [0; 0], "{name}: {}", rule.passes);
    });
}

#[test]
fn an_unknown_value_breaks_no_rule_that_needs_it() {
    for_each_row(|table, rule, name| {
        let unknown = format!("{}\n[OSEv3:vars]\n$={}", rule.fails, super::LOOKUP);
        let unknown = unknown.replace("m1 $=False", "m1");
        let is_exempt = name.starts_with("groups.") || rule.fails == "$=['a']";
        assert!(is_exempt || minors_broken(table, rule, name, &unknown).is_empty(), "{name}");
    });
}

#[test]
fn a_snapshot_that_lacks_the_variables_breaks_no_rule() {
    let facts = || facts_for(&ConfigPathUnmounted, "[etcd]\nm1");
    for table in TABLES {
        assert_eq!(
            minors_where(facts(), |facts| !table.detect(facts.cx()).unwrap().is_empty()),
            [0; 0]
        );
    }
}

#[test]
fn each_removed_variable_is_refused_in_its_releases_and_its_successor_in_none() {
    let found = |lines: &str| {
        minors_where(facts_for(&RemovedVariable, lines), |it| {
            !RemovedVariable.detect(it.cx()).unwrap().is_empty()
        })
    };
    for removal in REMOVALS.iter() {
        for (name, successor) in &removal.variables {
            assert_eq!(found(&format!("{name}=")), minors_of(removal.releases), "{name}");
            let successor = successor.as_deref().unwrap_or("other");
            assert_eq!(found(&format!("#{name}=1\n{name}_2=1\n{successor}=1")), [0; 0], "{name}");
        }
    }
}
