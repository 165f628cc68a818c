//! `undo`, `resume` and the record, after other people and other runs have changed things.

use std::path::Path;

use serde_json::json;

use super::{
    bench::{Bench, Fault, Moment},
    matrix::undo,
    object_scenarios::on_4,
    scenarios::{broken, locked_out},
    world::{API_UNIT, CA, GROUP_CONFIG, MASTERS, World},
};
use crate::{
    apply::{self, UndoOptions},
    engine::PlanOptions,
    journal::{Outcome, RunStatus, Summary},
    model::{Budget, Kind, MASTER_CONFIG, NODE_CONFIG, Pool, REMINDER, ValidatingWebhooks, beside},
};

const UPPERCASE: &str = "uppercase-node-cn";

fn after(id: &str, broken: &Moment) -> Bench {
    let bench = Bench::new().knowing_only(id);
    bench.go_to(broken, Fault::KeepMoments);
    assert!(bench.apply(id, PlanOptions::default()).is_success());
    bench
}

fn change(bench: &Bench, act: impl FnOnce(&mut Moment)) {
    let mut moment = bench.now();
    act(&mut moment);
    bench.go_to(&moment, Fault::None);
}

fn edit(world: &mut World, host: &str, path: &str, edit: impl FnOnce(&str) -> String) {
    let text = edit(&world.host(host).files[path]);
    world.host(host).write(path, &text);
}

fn reasons(summary: &Summary) -> String {
    summary.fixes.iter().flat_map(|fix| fix.reasons.clone()).collect::<Vec<_>>().join("\n")
}

/// The first moment of an undisturbed run of which this holds.
fn killed(bench: &Bench, is_wanted: impl Fn(&World) -> bool) -> Moment {
    let moments = std::mem::take(&mut bench.state().moments);
    moments.into_iter().find(|moment| is_wanted(&moment.world)).unwrap()
}

#[test]
fn a_conflict_costs_only_its_own_change() {
    let bench = after(UPPERCASE, &locked_out());
    change(&bench, |Moment { world, .. }| {
        edit(world, "n2", NODE_CONFIG, |text| text.replace("Config: system", "Config: ./system"));
        edit(world, "n3", NODE_CONFIG, |text| format!("{text}later: true\n"));
    });
    let before = bench.now();
    let dry_run = UndoOptions { is_dry_run: true, ..UndoOptions::default() };
    let forecast = bench.take_up(|it, journal| apply::undo(it, journal, &dry_run)).unwrap();
    assert!(reasons(&forecast).contains("n2:/etc/origin/node/node-config.yaml was changed by"));
    assert!(!forecast.is_success() && bench.now().files == before.files);
    assert_eq!(bench.now().settings(), before.settings());

    let summary = bench.take_up(undo).unwrap();
    assert_eq!(summary.fixes[0].outcome, Outcome::Failed);
    let hosts = bench.now().world.hosts;
    assert!(hosts["n3"].files[NODE_CONFIG].ends_with("N3.kubeconfig\nlater: true\n"));
    assert_eq!(hosts["n3"].units["origin-node"], "N3");
    assert!(hosts["n2"].files.contains_key(&beside(NODE_CONFIG, "system:node:n2.kubeconfig")));
    assert!(hosts["m1"].files.keys().all(|path| !path.contains("retired")));
    assert_eq!(bench.record().unwrap().status, RunStatus::PartlyUndone);

    change(&bench, |it| {
        edit(&mut it.world, "n2", NODE_CONFIG, |text| {
            text.replace("./system:node:n2", "system:node:N2")
        })
    });
    assert!(bench.take_up(undo).unwrap().is_success());
    assert_eq!(bench.now().world.hosts["n2"].units["origin-node"], "N2");
    assert_eq!(bench.record().unwrap().status, RunStatus::Undone);
}

#[test]
fn a_config_that_the_sync_pod_has_replaced_needs_no_undo() {
    let group = format!("{GROUP_CONFIG}masterKubeConfig: node.kubeconfig\n");
    let bench = after(UPPERCASE, &locked_out());
    change(&bench, |Moment { world, .. }| {
        let object = crate::model::NodeGroup::object("node-config-compute");
        world.object(&object)["data"]["node-config.yaml"] = json!(group);
        let node = world.host("n2");
        let login = node.files[&beside(NODE_CONFIG, "system:node:n2.kubeconfig")].clone();
        node.write(&beside(NODE_CONFIG, "node.kubeconfig"), &login);
        node.write(NODE_CONFIG, &format!("{group}nodeName: n2\n"));
    });
    let summary = bench.take_up(undo).unwrap();
    assert!(
        summary.is_success() && reasons(&summary).contains("replaced by the sync pod"),
        "{summary:#?}"
    );
}

#[test]
fn one_fix_of_a_run_is_undone_alone_and_a_deleted_object_is_done() {
    let (hooks, budget) = (ValidatingWebhooks::named("policy"), Budget::named_in("shop", "web"));
    let moment = on_4(|world| {
        world.add(&Pool::named("master"), json!({ "spec": { "maxUnavailable": 2, "nodeSelector": { "matchLabels": { "role": "app" } } } }));
        super::object_scenarios::add_a_strict_budget(world);
        let service = json!({ "service": { "namespace": "gone", "name": "policy" } });
        world.add(&hooks, json!({ "webhooks": [{ "name": "a", "failurePolicy": "Fail", "clientConfig": service }] }));
    });
    let bench = Bench::new();
    bench.go_to(&moment, Fault::None);
    assert!(
        bench
            .apply(
                "dead-admission-webhook,pdb-blocks-drain,master-pool-max-unavailable",
                PlanOptions::default()
            )
            .is_success()
    );
    let mark = bench.now().world.object(&budget)["metadata"]["annotations"][REMINDER].clone();
    assert_eq!(mark, "minAvailable is relaxed from 2 to 1");

    let only = |id: &str| {
        let options = UndoOptions { only: vec![id.to_owned()], is_dry_run: false };
        bench.take_up(|it, journal| apply::undo(it, journal, &options)).unwrap()
    };
    assert!(only("other").refusal.unwrap().contains("it has: "));
    assert!(only("master-pool-max-unavailable").is_success());
    assert_eq!(bench.now().world.object(&budget)["spec"]["minAvailable"], 1);
    assert_eq!(bench.record().unwrap().status, RunStatus::PartlyUndone);

    change(&bench, |it| drop(it.world.objects.remove(&hooks.path())));
    assert!(bench.take_up(undo).unwrap().is_success());
    assert_eq!(bench.now().world.object(&budget)["spec"]["minAvailable"], 2);
    assert_eq!(bench.record().unwrap().status, RunStatus::Undone);
}

#[test]
fn a_journal_that_was_cut_short_is_never_listed_as_undone_while_an_edit_stays() {
    let original = locked_out();
    let done = after(UPPERCASE, &original).now();
    let (path, journal) =
        done.files.iter().find(|(path, _)| path.starts_with("state/runs")).unwrap();
    let (bench, mut restored) = (Bench::new().knowing_only(UPPERCASE), 0);
    for lines in 1..journal.lines().count() {
        let mut cut = done.clone();
        cut.files.insert(path.clone(), journal.split_inclusive('\n').take(lines).collect());
        bench.go_to(&cut, Fault::None);
        let summary = bench.take_up(undo).unwrap();
        let is_undone = bench.record().unwrap().status == RunStatus::Undone;
        assert_eq!(summary.is_success(), is_undone, "after line {lines}: {summary:#?}");
        assert!(!is_undone || bench.now().settings() == original.settings(), "after line {lines}");
        restored += usize::from(bench.now().world.hosts["n2"].units["origin-node"] == "N2");
    }
    // Only the cut that loses the plan itself leaves the edit.
    assert_eq!(restored, journal.lines().count() - 2);
}

#[test]
fn breaking_a_lock_tells_what_its_run_left_loosened_until_someone_restores_it() {
    let bench = after(UPPERCASE, &locked_out());
    let first =
        killed(&bench, |world| MASTERS.iter().all(|it| world.hosts[*it].has_admission_off()));
    let mut elsewhere = first.clone();
    elsewhere.files.retain(|path, _| path == Path::new("hosts"));
    let bench = Bench::new();
    bench.go_to(&elsewhere, Fault::None);
    bench.state().breaks_locks = true;
    let summary = bench.apply(UPPERCASE, PlanOptions::default());
    assert!(summary.fixes[0].outcome == Outcome::Fixed && !summary.is_success());
    assert!(summary.loosened == MASTERS && summary.loosened_by.is_some(), "{summary:#?}");

    let repaired = bench.now().world;
    bench.go_to(&Moment { world: repaired.clone(), ..first.clone() }, Fault::None);
    assert!(bench.take_up(apply::resume).unwrap().is_success());
    assert!(MASTERS.iter().all(|it| !bench.now().world.hosts[*it].has_admission_off()));

    let mut by_hand = Moment { world: repaired, ..first };
    for master in MASTERS {
        by_hand
            .world
            .host(master)
            .write(MASTER_CONFIG, &locked_out().world.hosts[master].files[MASTER_CONFIG]);
        by_hand.world.host(master).touch(MASTER_CONFIG);
    }
    by_hand.world.host("m1").start(API_UNIT);
    bench.go_to(&by_hand, Fault::None);
    bench.take_up(apply::note_restored).unwrap().unwrap();
    assert_eq!(bench.record().unwrap().loosened(), ["m2", "m3"]);
}

#[test]
fn a_renewal_that_was_not_loaded_is_not_undone_and_not_fixed() {
    const ID: &str = "cluster-certs-expired";
    let certificate = beside(MASTER_CONFIG, "api.crt");
    let expired = CA.issue("m2", -1).certificate;
    let moment = broken(|Moment { world, .. }| {
        edit(world, "m2", MASTER_CONFIG, |text| format!("{text}  certFile: api.crt\n"));
        world.host("m2").write(&certificate, &expired);
        world.host("m2").start(API_UNIT);
    });
    let bench = after(ID, &moment);
    bench.go_to(
        &killed(&bench, |world| world.hosts["m2"].files[&certificate] != expired),
        Fault::None,
    );
    assert!(bench.take_up(undo).unwrap().refusal.unwrap().contains("Renewed certificates stay"));
    assert_eq!(bench.record().unwrap().status, RunStatus::Unfinished);

    assert!(bench.findings(ID)[0].summary.contains("still serves an expired certificate"));
    let summary = bench.apply(ID, PlanOptions::default());
    assert!(summary.is_success() && !summary.can_be_undone, "{summary:#?}");
    assert_ne!(bench.now().world.hosts["m2"].logins[API_UNIT], expired);
}

#[test]
fn a_node_is_not_pointed_back_at_a_kubeconfig_that_is_gone() {
    let bench = after(UPPERCASE, &locked_out());
    let old = beside(NODE_CONFIG, "system:node:N2.kubeconfig");
    change(&bench, |it| drop(it.world.host("n2").files.remove(&old).unwrap()));
    let fixed = bench.now().world.host("n2").files.clone();
    let summary = bench.take_up(undo).unwrap();
    assert!(!summary.is_success() && reasons(&summary).contains("which is gone"), "{summary:#?}");
    assert_eq!(bench.now().world.host("n2").files, fixed);
}
