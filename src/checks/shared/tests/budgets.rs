use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::{
    checks::testing::{Case, minutes_ago, pod_on},
    model::{Budget, Kind, Pod, SavedObject},
};

struct Application {
    budget: Budget,
    pods: Vec<Pod>,
}

/// A budget that asks for all of its pods, which are on node1, before an errata update.
fn with(id: &'static str, release: &str, pods: i32, adjust: impl FnOnce(&mut Application)) -> Case {
    let mut case = Case::healthy(id, release);
    case.facts.upgrade_to = release.parse().ok();
    let budget = Budget {
        object: Budget::named_in("shop", "web"),
        selector: Some(LabelSelector::default()),
        expected: pods,
        healthy: pods,
        ..Budget::default()
    };
    let mut application =
        Application { budget, pods: (0..pods).map(|_| pod_on("node1")).collect() };
    adjust(&mut application);
    let object = application.budget.object.clone();
    case.add(&object, application.budget);
    for (number, pod) in application.pods.into_iter().enumerate() {
        case.add(&object.sibling(&number.to_string()), pod);
    }
    case
}

fn on_4(pods: i32, adjust: impl FnOnce(&mut Application)) -> Case {
    with("pdb-blocks-drain", "4.14", pods, adjust)
}

fn unready_for(minutes: i64) -> impl Fn(&mut Application) {
    move |it| {
        it.budget.healthy -= 1;
        it.pods[0].unready_since = Some(minutes_ago(minutes));
    }
}

#[test]
fn a_budget_is_relaxed_by_one_pod_or_where_it_cannot_be_edited_deleted() {
    let case = on_4(3, |_| {});
    assert_eq!(
        case.finds("even with all"),
        "poddisruptionbudget/shop/web critical confirmed disruptive"
    );
    assert!(
        case.steps()[1].ends_with("set spec.minAvailable of poddisruptionbudget/shop/web to 2")
    );
    assert!(
        on_4(3, |it| it.budget.limits_unavailable = true).steps()[1].contains("maxUnavailable")
    );
    assert!(with("pdb-blocks-drain", "3.11", 3, |_| {}).steps()[0].contains("keeping a copy"));
}

#[test]
fn it_matters_only_where_a_drain_is_due() {
    let mut case = on_4(1, |_| {});
    case.facts.upgrade_to = None;
    case.node("node2").unschedulable = true;
    case.is_silent();
    case.node("node1").unschedulable = true;
    case.finds("no eviction");
}

#[test]
fn a_rollout_an_idle_budget_and_a_guard_at_work_are_left_alone() {
    let mut rollout = on_4(2, unready_for(3));
    rollout.finds("not ready");
    rollout.facts.upgrade_to = None;
    rollout.node("node1").unschedulable = true;
    rollout.is_silent();
    on_4(0, |_| {}).is_silent();
    on_4(2, |it| it.budget.allowed = 1).is_silent();
    on_4(2, |it| it.pods.clear()).is_silent();
    on_4(2, |it| it.budget.object.name = "rook-ceph-osd-zone-a".into()).is_silent();
    on_4(3, |it| {
        it.budget.object.name = "etcd-guard-pdb".into();
        it.budget.object.namespace = Some("openshift-etcd".into());
        unready_for(60)(it);
    })
    .is_silent();
}

#[test]
fn what_could_lose_a_quorum_or_add_to_an_outage_is_never_relaxed() {
    let stateful = |it: &mut Application| it.pods[0].owner = Some("StatefulSet".into());
    let cases = [
        (on_4(3, |it| it.budget.object.name = "etcd-quorum-guard".into()), "guards a quorum"),
        (
            on_4(2, |it| it.budget.object.namespace = Some("openshift-ingress".into())),
            "whose operator",
        ),
        (on_4(2, unready_for(60)), "Repair its pods"),
        (on_4(2, stateful), "no quorum"),
        (with("pdb-blocks-drain", "3.11", 3, stateful), "may need a quorum"),
    ];
    for (case, reason) in cases {
        assert!(case.finds("no eviction").ends_with("manual"));
        let advice = case.findings()[0].cautions().concat();
        assert!(advice.contains(reason), "{advice}");
    }
}

#[test]
fn a_relaxed_or_deleted_budget_is_remembered() {
    with("policy-set-aside", "4.14", 2, |_| {}).is_silent();
    let relaxed =
        with("policy-set-aside", "4.14", 2, |it| it.budget.reminder = Some("relaxed".into()));
    assert_eq!(
        relaxed.finds("not been undone"),
        "poddisruptionbudget/shop/web warning confirmed manual"
    );

    let mut deleted = Case::healthy("policy-set-aside", "3.11");
    let copy = SavedObject { original: "a/b".into(), copy: "c".into(), reminder: "deleted".into() };
    deleted.add(&SavedObject::named_in("kube-system", "c"), copy);
    assert!(deleted.finds("not been undone").starts_with("a/b "));
}
