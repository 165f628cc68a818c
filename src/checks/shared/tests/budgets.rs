use crate::{
    checks::testing::{Case, known, minutes_ago},
    model::{Budget, GuardedPod, ObjectRef, SetAside},
};

/// A budget that asks for all of its pods, which are on node1, before an errata update.
fn with(id: &'static str, release: &str, pods: u32, adjust: impl FnOnce(&mut Budget)) -> Case {
    let mut case = Case::healthy(id, release);
    case.facts.upgrade_to = release.parse().ok();
    let pod = GuardedPod { node: Some("node1".into()), ..GuardedPod::default() };
    let mut budget = Budget {
        object: ObjectRef::new("policy/v1", "poddisruptionbudget", Some("shop"), "web"),
        expected: pods,
        healthy: pods,
        pods: vec![pod; pods as usize],
        ..Budget::default()
    };
    adjust(&mut budget);
    known(&mut case.facts.cluster.budgets).push(budget);
    case
}

fn on_4(pods: u32, adjust: impl FnOnce(&mut Budget)) -> Case {
    with("pdb-blocks-drain", "4.14", pods, adjust)
}

fn unready_for(minutes: i64) -> impl Fn(&mut Budget) {
    move |budget| {
        budget.healthy -= 1;
        budget.pods[0].unready_since = Some(minutes_ago(minutes));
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
    assert!(on_4(3, |it| it.limits_unavailable = true).steps()[1].contains("maxUnavailable"));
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
    on_4(2, unready_for(3)).is_silent();
    on_4(0, |_| {}).is_silent();
    on_4(2, |it| it.allowed = 1).is_silent();
    on_4(2, |it| it.pods.clear()).is_silent();
    on_4(2, |it| it.object.name = "rook-ceph-osd-zone-a".into()).is_silent();
    on_4(3, |it| {
        it.object.name = "etcd-guard-pdb".into();
        unready_for(60)(it);
    })
    .is_silent();
}

#[test]
fn what_could_lose_a_quorum_or_add_to_an_outage_is_never_relaxed() {
    let stateful = |it: &mut Budget| it.pods[0].is_stateful = true;
    let cases = [
        (on_4(3, |it| it.object.name = "etcd-quorum-guard".into()), "guards a quorum"),
        (on_4(2, |it| it.object.namespace = Some("openshift-ingress".into())), "whose operator"),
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
    let relaxed = with("policy-set-aside", "4.14", 2, |it| it.reminder = Some("relaxed".into()));
    assert_eq!(
        relaxed.finds("not been undone"),
        "poddisruptionbudget/shop/web warning confirmed manual"
    );

    let mut deleted = Case::healthy("policy-set-aside", "3.11");
    let copy = SetAside { original: "a/b".into(), copy: "c".into(), reminder: "deleted".into() };
    known(&mut deleted.facts.cluster.set_aside).push(copy);
    assert!(deleted.finds("not been undone").starts_with("a/b "));
}
