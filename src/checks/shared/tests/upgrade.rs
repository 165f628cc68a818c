use crate::{
    checks::{self, testing::Case},
    engine::{Answer, Selection, UpgradeVerdict, assess},
    model::{Fact, SourceState},
};

fn upgrading(id: &'static str, from: &str, to: &str) -> Case {
    let mut case = Case::healthy(id, from);
    case.facts.upgrade_to = to.parse().ok();
    case
}

#[test]
fn a_skipped_release_blocks_and_the_next_one_does_not() {
    let case = upgrading("upgrade-path-unsupported", "3.7", "3.11");
    assert_eq!(case.finds("3.7 cannot go straight to 3.11"), "cluster critical confirmed manual");
    assert!(case.findings()[0].cautions()[0].starts_with("Upgrade to 3.9, 3.10, 3.11 in turn"));
    upgrading("upgrade-path-unsupported", "3.11", "4.1").finds("no upgrade leads");
    upgrading("upgrade-path-unsupported", "3.7", "3.8").finds("no cluster can be");
    for (from, to) in [("3.7", "3.9"), ("3.11", "3.11"), ("3.9", "")] {
        upgrading("upgrade-path-unsupported", from, to).is_silent();
    }
}

/// All hosts have and run 3.10, but for node2.
fn half_way(installed: &str, running: &str) -> Case {
    let mut case = Case::healthy("upgrade-unfinished", "3.10");
    for (name, installed, running) in
        [("master1", "3.10", "3.10"), ("node1", "3.10", "3.10"), ("node2", installed, running)]
    {
        case.host(name).release = Fact::Known(installed.parse().unwrap());
        case.node(name).running_release = running.parse().ok();
    }
    case
}

#[test]
fn a_lagging_host_names_the_playbook_to_run_again() {
    half_way("3.10", "3.10").is_silent();
    half_way("3.10", "3.9").finds("3.10 is installed, and 3.9 still runs");
    let mut case = half_way("3.9", "3.9");
    assert_eq!(
        case.finds("it has 3.9, and other hosts have 3.10"),
        "node2 critical confirmed manual"
    );
    assert!(case.findings()[0].cautions()[0].ends_with("v3_10/upgrade_nodes.yml again."));

    case.facts.upgrade_to = "3.10".parse().ok();
    assert!(!case.findings()[0].blocks_upgrade);
    case.node("master1").running_release = "3.9".parse().ok();
    assert!(case.findings()[0].cautions()[0].contains("v3_10/upgrade_control_plane.yml"));
}

#[test]
fn a_cordon_counts_unless_it_is_meant() {
    let mut case = half_way("3.10", "3.10");
    case.node("node2").unschedulable = true;
    assert_eq!(case.finds("cordoned"), "node2 info suspected manual");
    case.with_inventory("", "openshift_schedulable=false");
    case.is_silent();

    let mut old = Case::healthy("upgrade-unfinished", "3.7");
    old.host("master1").release = Fact::Known("3.7".parse().unwrap());
    old.node("master1").unschedulable = true;
    old.is_silent();
}

fn verdict(case: &Case, selection: &Selection) -> UpgradeVerdict {
    let ids = ["upgrade-path-unsupported", "upgrade-unfinished", "pdb-blocks-drain"];
    let catalog = checks::catalog(&[]).unwrap().keeping(|id| ids.contains(&id));
    let assessment = assess(&catalog, &case.facts, selection);
    UpgradeVerdict::of(&catalog, &case.facts, selection, &assessment).unwrap()
}

#[test]
fn the_verdict_is_go_only_if_all_was_read_and_nothing_blocks() {
    let everything = Selection::default();
    let mut case = half_way("3.10", "3.10");
    case.facts.upgrade_to = "3.11".parse().ok();
    assert_eq!(verdict(&case, &everything).verdict, Answer::Go);

    let narrowed =
        Selection { skip: vec!["pdb-blocks-drain".parse().unwrap()], ..Selection::default() };
    assert_eq!(verdict(&case, &narrowed).verdict, Answer::Unknown);

    case.facts.sources.api = SourceState::LeftOut("--no-api".into());
    let unknown = verdict(&case, &everything);
    assert_eq!(
        (unknown.verdict, &unknown.doubts[..]),
        (Answer::Unknown, &["api: --no-api".to_owned()][..])
    );

    case.host("node2").release = Fact::Known("3.9".parse().unwrap());
    case.node("node2").running_release = None;
    case.facts.upgrade_to = "4.1".parse().ok();
    let no_go = verdict(&case, &everything);
    let ids: Vec<_> = no_go.blockers.iter().map(|blocker| blocker.id.as_str()).collect();
    assert_eq!(
        (no_go.verdict, ids),
        (Answer::NoGo, vec!["upgrade-path-unsupported", "upgrade-unfinished"])
    );
}
