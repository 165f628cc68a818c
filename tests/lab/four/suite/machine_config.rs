//! Pools and their nodes.

use serde_json::json;

use crate::gathered::Gathered;

const WORKERS: &str = "machineconfigpool/worker";
const MASTERS: &str = "machineconfigpool/master";
const MISSING: &str = "mco-rendered-config-missing";
const STUCK: &str = "critical update-stalled machineconfigpool/worker";

#[test]
fn a_degraded_pool_and_its_operator_stand_under_the_node() {
    Gathered::with(&["config-drift"]).finds(
        "",
        &[
            "critical mco-config-drift master-1",
            "warning cluster-operator-degraded clusteroperator/machine-config < master-1",
            "critical update-stalled machineconfigpool/master < master-1",
        ],
    );
}

#[test]
fn the_daemons_reason_decides_the_class() {
    let failing =
        |reason| Gathered::with(&["os-update-fails"]).annotate("worker-1", "reason", reason);
    let under_the_node = format!("{STUCK} < worker-1");
    for (reason, words) in [
        ("failed to update OS to a: Transaction in progress", "restart rpm-ostreed"),
        ("failed to update OS to a: dial tcp: i/o timeout", "cannot pull the new OS image"),
        ("failed to update OS to a: no space left", "fails to install"),
        (
            "unexpected on-disk state validating against a: expected target osImageURL",
            "did not boot",
        ),
    ] {
        failing(reason)
            .finds("", &["critical mco-os-update-fails worker-1", &under_the_node])
            .says(words);
    }
    let bad_config = failing("content mismatch").annotate("worker-1", "state", "Unreconcilable");
    bad_config
        .finds("", &["critical mco-unreconcilable-config worker-1", &under_the_node])
        .says("state Unreconcilable");
    Gathered::with(&[]).annotate("worker-1", "reason", "content mismatch").finds("", &[]);
}

#[test]
fn a_rollout_is_stuck_only_once_a_node_is_overdue() {
    Gathered::with(&["draining"]).at("12:50").finds("", &[]);
    Gathered::with(&["draining"]).at("13:10").finds("", &[STUCK]).says("not yet drained");

    let undated = || Gathered::with(&["draining"]).patch("node/worker-1", json!({ "spec": null }));
    undated().at("13:10").finds("", &[]);
    undated().finds("", &[STUCK]).says("suspected");
}

#[test]
fn a_stuck_pool_stands_under_the_budget_that_holds_its_drain() {
    let budget = "poddisruptionbudget/shop/web";
    let blocking = format!("critical pdb-blocks-drain {budget}");
    let cluster = Gathered::with(&["draining", "strict-budget"]);
    cluster.finds("", &[&blocking, &format!("{STUCK} < {budget}")]);
    let elsewhere = cluster.patch("pod/web-1", json!({ "spec": { "nodeName": "worker-0" } }));
    let unfinished = format!("warning update-in-progress {WORKERS} < {WORKERS}");
    elsewhere.finds("--upgrade-to 4.16", &[&blocking, STUCK, &unfinished]);
}

#[test]
fn a_node_of_a_custom_pool_is_not_the_workers() {
    let infra = json!({ "node-role.kubernetes.io/infra": "" });
    let selector = json!({ "matchLabels": null, "matchExpressions": [
        { "key": "node-role.kubernetes.io/infra", "operator": "Exists" },
    ] });
    Gathered::with(&["pool-paused"])
        .copy(MASTERS, "infra")
        .patch("machineconfigpool/infra", json!({ "spec": { "nodeSelector": selector } }))
        .patch("node/worker-0", json!({ "metadata": { "labels": infra } }))
        .plan("mcp-paused")
        .says("1 at a time) on worker-1.");
}

#[test]
fn a_pause_counts_when_it_holds_something_back_or_an_update_is_planned() {
    let paused = |severity| format!("{severity} mcp-paused {WORKERS}");
    Gathered::with(&["pool-paused"]).finds("", &[&paused("warning")]);
    Gathered::with(&["pool-paused"]).at("12:05").finds("", &[&paused("info")]);
    Gathered::with(&["pool-paused", "updating"]).at("13:00").finds("", &[&paused("info")]);

    let idle = Gathered::with(&[]).patch(WORKERS, json!({ "spec": { "paused": true } }));
    idle.finds("", &[]);
    idle.finds("--upgrade-to 4.16", &[&paused("warning")]);
    idle.without("node/worker-0").without("node/worker-1").finds("--upgrade-to 4.16", &[]);
}

#[test]
fn a_pool_is_not_unpaused_into_trouble() {
    let paused = || Gathered::with(&["pool-paused"]);
    let masters =
        json!({ "spec": { "paused": true, "configuration": { "name": "rendered-worker-1" } } });
    let masters = Gathered::with(&[]).patch(MASTERS, masters);
    masters.plan("mcp-paused").exits(0).says("on master-0, master-1, master-2");
    for (cluster, words) in [
        (Gathered::with(&["pool-paused", "os-update-fails"]), "the pool is degraded"),
        (Gathered::with(&["pool-paused", "updating"]), "let the control plane finish"),
        (paused().without("machineconfig/rendered-worker-2"), "rendered-worker-2 was not found"),
        (
            paused().patch(WORKERS, json!({ "spec": { "maxUnavailable": "100%" } })),
            "--batch 2 allows",
        ),
        (masters.condition("clusteroperator/etcd", "Degraded=True", "", ""), "its quorum"),
    ] {
        cluster.plan("mcp-paused").exits(1).says(words);
    }
}

#[test]
fn a_node_is_pointed_at_what_its_pool_allows() {
    let deleted = |faults| {
        Gathered::with(faults)
            .annotate("worker-0", "desiredConfig", "gone")
            .annotate("worker-0", "state", "Degraded")
    };
    let plan = deleted(&[]).plan(MISSING).exits(0).never_says("currentConfig of");
    plan.says("desiredConfig of node/worker-0 to \"rendered-worker-1\"");
    deleted(&["pool-paused"]).plan(MISSING).says("to \"rendered-worker-1\"");

    deleted(&[])
        .annotate("worker-0", "state", "Done")
        .plan(MISSING)
        .exits(1)
        .says("has not reported");
    let unrendered = deleted(&[]).without("machineconfig/rendered-worker-1");
    unrendered.plan(MISSING).exits(1).says("is missing too");
    let installing =
        deleted(&[]).annotate("worker-0", "reason", "bootstrap generated MC a differs");
    installing.plan(MISSING).exits(1).says("bootstrapconfigdiff");
    deleted(&["draining"]).plan(MISSING).exits(1).says("once worker-1 is Ready");
}

#[test]
fn masters_are_repointed_one_to_a_run() {
    let all =
        ["master-0", "master-1", "master-2"].into_iter().fold(Gathered::with(&[]), |all, node| {
            all.annotate(node, "currentConfig", "gone")
                .annotate(node, "state", "Degraded")
                .annotate(node, "reason", "\"gone\" not found")
        });
    all.plan(MISSING).says("currentConfig of node/master-0").never_says("of node/master-1");
    let begun = all.annotate("master-0", "currentConfig", "rendered-master-1");
    begun.plan(MISSING).says("once master-0 is Ready").never_says("Plan (");
    let done = begun.annotate("master-0", "state", "Done");
    done.plan(MISSING).says("currentConfig of node/master-1").never_says("of node/master-2");
    done.condition("node/master-0", "Ready=False", "", "").plan(MISSING).never_says("Plan (");
}
