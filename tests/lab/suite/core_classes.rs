//! Calico, sync, CRI-O and etcd: each is broken, fixed, fixed again to no effect, and undone.

use crate::{
    common::eventually,
    harness::{Lab, MASTER_CONFIG},
    races,
};

const CALICO_FILE: &str = "/etc/NetworkManager/conf.d/calico.conf";
const SYSCONFIG: &str = "/etc/sysconfig/origin-node";

/// `state` is all that the fix may touch. It must differ after the fix, and be the same after `undo`.
#[track_caller]
fn round_trip(
    lab: &Lab,
    id: &str,
    subject: &str,
    risk: &str,
    state: impl Fn() -> String,
    while_fixed: impl FnOnce(),
) {
    let scan = || lab.run(&format!("scan -i hosts --only {id} -o json"));
    eventually(&format!("{id} is found"), || scan().findings() == [format!("{id} {subject}")]);
    assert_eq!(scan().finding(id, subject)["fix"], risk);
    let broken = state();
    let apply = format!("apply -i hosts --yes --only {id} --timeout 90 -o json");
    assert_eq!(lab.run(&apply).exits(0).json()["fixes"][0]["outcome"], "fixed");
    let fixed = state();
    assert_ne!(fixed, broken);
    scan().exits(0);
    while_fixed();
    assert_eq!(lab.run(&apply).exits(0).json()["changed"], false);
    assert_eq!(state(), fixed);
    lab.run("undo --yes").exits(0);
    assert_eq!(state(), broken);
}

fn labels(lab: &Lab) -> String {
    lab.kubectl("get nodes --show-labels | awk '{print $1, $NF}'")
}

fn annotations(lab: &Lab, namespace: &str) -> String {
    lab.kubectl(&format!("get namespace {namespace} -o go-template='{{{{index .metadata.annotations \"openshift.io/node-selector\"}}}}'"))
}

fn pod_on(lab: &Lab, namespace: &str, node: &str) -> String {
    lab.kubectl(&format!("-n {namespace} get pods -o wide | awk '/{node}/ && /Running/ && !/controllers/ {{print $1}}'"))
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn calico_etcd_and_builds() {
    let lab = Lab::up("healthy-3.11");
    lab.run("scan -i hosts --fail-on info").exits(0).says("No findings.").never_says("Not checked");
    lab.run("wait node-config-sync -i hosts").exits(0);
    calico_label(&lab);
    races::a_label_set_between_plan_and_apply_is_left_alone(&lab);
    races::a_conflict_is_retried(&lab);
    calico_namespace(&lab);
    missing_crio_config_map(&lab);
    builds(&lab);
    etcd(&lab);
}

fn calico_label(lab: &Lab) {
    let id = "calico-ds-ready-missing";
    lab.kubectl("label node node1.example.com projectcalico.org/ds-ready-");
    lab.on("node1", &format!("rm {CALICO_FILE}; touch /lib/systemd/system/calico.service"));
    let before = labels(lab);
    lab.run(&format!("apply -i hosts --yes --only {id}")).exits(1).says("second Calico agent");
    lab.on("node1", "mv /lib/systemd/system/calico{.service,-legacy.service.bak}");
    lab.run(&format!("apply -i hosts --yes --only {id} --no-ssh"))
        .exits(1)
        .says("the host was not read")
        .says("oc label");
    assert_eq!(labels(lab), before);

    round_trip(
        lab,
        id,
        "node1.example.com",
        "safe",
        || labels(lab) + &lab.tree("node1", "/etc/NetworkManager"),
        || {
            assert_ne!(pod_on(lab, "kube-system", "node1"), "");
            assert!(
                lab.file("node1", CALICO_FILE)
                    .contains("unmanaged-devices=interface-name:cali*;interface-name:tunl0")
            );
            lab.on("node1", "journalctl -u NetworkManager | grep 'configuration reloaded'");
        },
    );
    lab.run("apply -i hosts --yes").exits(0).says("fixed");
}

fn calico_namespace(lab: &Lab) {
    lab.kubectl("annotate namespace kube-proxy-and-dns openshift.io/node-selector-");
    eventually("the pod leaves the master", || {
        pod_on(lab, "kube-proxy-and-dns", "master1").is_empty()
    });
    round_trip(
        lab,
        "calico-prerequisite-missing",
        "namespace/kube-proxy-and-dns",
        "disruptive",
        || annotations(lab, "kube-proxy-and-dns"),
        || {
            assert_ne!(pod_on(lab, "kube-proxy-and-dns", "master1"), "");
        },
    );
    // With no SSH, the lock is an API object.
    lab.kubectl("annotate namespace kube-proxy-and-dns openshift.io/node-selector=a=b");
    lab.kubectl("-n kube-system create configmap ocp-fix-lock");
    let apply = "apply --no-ssh --release 3.11 --yes --only calico-prerequisite-missing";
    lab.run(apply).exits(1).says("configmap/kube-system/ocp-fix-lock is held");
    lab.run(&format!("{apply} --break-lock")).exits(0).says("fixed");
    lab.shell("kubectl -n kube-system get configmap ocp-fix-lock").exits(1);
}

/// A host that is about to be added with CRI-O, and whose group is the Docker one.
fn missing_crio_config_map(lab: &Lab) {
    lab.shell("cp hosts hosts.kept; echo 'node3.example.com openshift_use_crio=true openshift_node_group_name=node-config-compute' >>hosts").exits(0);
    let state = || lab.read("hosts") + &lab.kubectl("-n openshift-node get configmaps -o name");
    let apply = "apply -i hosts --yes --only crio-node-group-mismatch -o json";
    let before = state();
    assert_eq!(lab.run(apply).exits(0).json()["fixes"][0]["outcome"], "fixed");
    assert!(lab.read("hosts").ends_with("openshift_node_group_name=node-config-compute-crio\n"));
    let config = lab.kubectl(r"-n openshift-node get configmap node-config-compute-crio -o jsonpath='{.data.node-config\.yaml}'");
    assert!(
        config.contains("container-runtime:\n  - remote\n")
            && config.contains("compute=true,runtime=cri-o")
            && config.contains("cluster-cidr"),
        "{config}"
    );
    assert_eq!(lab.run(apply).exits(0).json()["changed"], false);
    lab.run("undo --yes").exits(0);
    assert_eq!(state(), before);
    lab.shell("mv hosts.kept hosts").exits(0);
}

/// The lab has no CRI-O, so such a node is a Node object and an inventory line.
fn builds(lab: &Lab) {
    let node = serde_json::json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": { "name": "node3.example.com", "labels": { "node-role.kubernetes.io/compute": "true" } },
        "status": { "nodeInfo": { "containerRuntimeVersion": "cri-o://1.11.5" } },
    });
    lab.kubectl(&format!("create --validate=false -f - <<<'{node}'"));
    lab.shell("cp hosts hosts.kept; echo 'node3.example.com openshift_use_crio=true openshift_use_crio_only=true' >>hosts").exits(0);
    let state = || labels(lab) + &lab.file("master1", MASTER_CONFIG) + &lab.read("hosts");
    let before = state();
    let apply = "apply -i hosts --yes --only builds-without-docker -o json";
    assert_eq!(lab.run(apply).exits(0).json()["fixes"][0]["subjects"][0], "node3.example.com");
    assert_eq!(
        lab.kubectl("get nodes -l docker-builds=true -o name"),
        "nodes/master1.example.com\nnodes/node1.example.com\nnodes/node2.example.com\n"
    );
    assert!(
        lab.file("master1", MASTER_CONFIG).contains("nodeSelector:\n          docker-builds: ")
    );
    assert_eq!(lab.api_starts("master1"), 2);
    assert_eq!(lab.run(apply).exits(0).json()["changed"], false);
    lab.run("undo --yes").exits(0);
    assert_eq!(state(), before);
    lab.shell("mv hosts.kept hosts; kubectl delete node node3.example.com").exits(0);
}

fn etcd(lab: &Lab) {
    let scan = || lab.run("scan -i hosts --only control-plane-etcd-unreachable --no-api");
    lab.while_changed(
        "master1",
        MASTER_CONFIG,
        "sed -i 's|//master1.example.com:2379|//etcd9.example.com:2379|' $file",
        || scan().exits(1).says("its name does not resolve"),
    );
    lab.while_changed("master1", MASTER_CONFIG, "sed -i 's|:2379|:2378|' $file", || {
        scan().exits(1).says("the port is refused")
    });
    lab.on(
        "master1",
        "nft 'add table inet lab
        add chain inet lab input { type filter hook input priority 0; }
        add rule inet lab input tcp dport 2379 tcp flags syn drop'",
    );
    scan().exits(1).says("the port is filtered").says("security group");
    lab.on("master1", "nft delete table inet lab");

    // Without `multi`, the resolver stops at the first line, as it does when the real address is only in DNS.
    lab.on("master1", "echo 'multi off' >/etc/host.conf; sed -i '1i 127.0.0.1 master1.example.com lab-localhost' /etc/hosts");
    round_trip(
        lab,
        "control-plane-etcd-unreachable",
        "master1.example.com",
        "safe",
        || lab.file("master1", "/etc/hosts"),
        || {
            assert!(lab.file("master1", "/etc/hosts").starts_with("127.0.0.1 lab-localhost\n"));
        },
    );
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn sync_by_cause() {
    let lab = Lab::up("five-classes");
    crate::sosreports::show(&lab, &["node1", "node2"], &["crio-node-group-mismatch"]);
    let id = "node-config-unsynced";
    let scan = lab.run("scan -i hosts -o json").exits(1);
    let expected = [
        "calico-ds-ready-missing node1.example.com",
        "crio-node-group-mismatch node2.example.com",
        "etcd-host-in-nodes etcd1.example.com",
        "node-config-unsynced node2.example.com",
        "node-not-ready node3.example.com",
        "uppercase-hostname node3.example.com",
        "uppercase-node-cn node3.example.com",
    ];
    assert_eq!(scan.findings(), expected);
    lab.run("collect -i hosts --file snapshot.json").exits(0);
    lab.shell("cat snapshot.json").holds_no_secret();
    assert_eq!(
        lab.run("scan --from snapshot.json -o json").json()["findings"],
        scan.json()["findings"]
    );
    lab.run("wait node-config-sync -i hosts")
        .exits(1)
        .says("Waiting cannot succeed")
        .says("has quotes");

    let hash = |node: &str| {
        lab.kubectl(&format!(r"get node {node}.example.com -o jsonpath='{{.metadata.annotations.node\.openshift\.io/md5sum}}'"))
    };
    round_trip(
        &lab,
        id,
        "node2.example.com",
        "disruptive",
        || lab.file("node2", SYSCONFIG),
        || assert_eq!(hash("node2"), hash("node1")),
    );
    lab.on("node2", &format!("sed -i /^BOOTSTRAP/d {SYSCONFIG}"));
    lab.run(&format!("apply -i hosts --yes --only {id}")).exits(0).says("fixed");
    assert!(lab.file("node2", SYSCONFIG).ends_with("BOOTSTRAP_CONFIG_NAME=node-config-compute\n"));

    lab.kubectl("annotate namespace openshift-node openshift.io/node-selector-");
    eventually("the pod leaves the master", || {
        pod_on(&lab, "openshift-node", "master1").is_empty()
    });
    lab.kubectl("annotate node master1.example.com node.openshift.io/md5sum-");
    round_trip(
        &lab,
        id,
        "master1.example.com",
        "disruptive",
        || annotations(&lab, "openshift-node"),
        || assert_ne!(hash("master1"), ""),
    );

    a_node_that_is_still_syncing_is_waited_for(&lab);
    a_stuck_pod_is_restarted(&lab);
}

fn a_node_that_is_still_syncing_is_waited_for(lab: &Lab) {
    lab.on("node1", "systemctl stop lab-sync");
    lab.kubectl("annotate node node1.example.com node.openshift.io/md5sum-");
    let scan = lab.run("scan -i hosts --only node-config-unsynced -o json").exits(0);
    assert_eq!(scan.finding("node-config-unsynced", "node1.example.com")["severity"], "info");
    lab.run("wait node-config-sync -i hosts --timeout 1").exits(1).says("Time is up");
    lab.on("node1", "systemd-run --quiet --on-active=2 --timer-property=AccuracySec=1ms systemctl start lab-sync");
    lab.run("wait node-config-sync -i hosts --timeout 60").exits(0).says("1 node: still syncing");
}

/// The pod's age is what makes it stuck, and the lab's pods are young. So its status is made older.
fn a_stuck_pod_is_restarted(lab: &Lab) {
    let old = pod_on(lab, "openshift-node", "node1");
    lab.on("node1", "systemctl stop lab-sync; systemctl kill --signal=STOP origin-node");
    lab.shell(&format!(
        "kubectl annotate node node1.example.com node.openshift.io/md5sum-
        kubectl proxy --port 8001 >/dev/null & trap \"kill $!\" EXIT
        curl -fsS --retry 5 --retry-connrefused -X PATCH -H 'Content-Type: application/json-patch+json' \
            -d '[{{\"op\": \"replace\", \"path\": \"/status/containerStatuses/0/state/running/startedAt\", \"value\": \"2020-01-01T00:00:00Z\"}}]' \
            http://127.0.0.1:8001/api/v1/namespaces/openshift-node/pods/{}/status",
        old.trim()
    ))
    .exits(0);
    let apply = lab
        .start("apply -i hosts --yes --only node-config-unsynced")
        .until("restart pod/openshift-node/");
    lab.on("node1", "systemctl kill --signal=CONT origin-node");
    eventually("a new pod runs", || {
        ![old.as_str(), ""].contains(&pod_on(lab, "openshift-node", "node1").as_str())
    });
    lab.on("node1", "systemctl start lab-sync");
    apply.finish().exits(0).says("fixed");
}
