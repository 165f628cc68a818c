//! Services that are stopped, and services that run on something other than their files.

use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::{
    common::eventually,
    harness::{Lab, MASTER_CONFIG, NODE_CONFIG},
};

/// The unit on the host, the finding's check and subject, and words of its summary.
type Stop<'a> = (&'a str, &'a str, &'a str, &'a str, &'a str);

fn each_is_named(lab: &Lab, target: &str, stops: &[Stop]) {
    let scan = || lab.run(&format!("scan -i hosts --upgrade-to {target} -o json"));
    let is_go = || scan().json()["upgrade"]["verdict"] == "go";
    for (host, unit, id, subject, words) in stops {
        eventually(&format!("it is GO before {unit} is stopped"), is_go);
        lab.on(host, &format!("systemctl stop {unit}"));
        let started = Instant::now();
        let stopped = scan().exits(1).holds_no_secret();
        assert!(started.elapsed() < Duration::from_secs(30), "{unit}: {:?}", started.elapsed());
        let finding = stopped.finding(id, subject);
        assert!(finding["summary"].as_str().unwrap().contains(words), "{finding:#}");
        assert!(finding["caused_by"][0].is_null(), "{finding:#}");
        assert_eq!(stopped.json()["upgrade"]["verdict"], "no-go");
        lab.on(host, &format!("systemctl start {unit}"));
    }
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn stopping_any_one_service_gives_a_finding_and_no_go() {
    let lab = Lab::up("healthy-3.11");
    lab.on("node2", "printf '[Service]\\nExecStart=/bin/sleep infinity\\n' >/run/systemd/system/docker.service; systemctl start docker");
    let (master, node) = ("master1.example.com", "node2.example.com");
    each_is_named(
        &lab,
        "3.11",
        &[
            ("node2", "docker", "container-runtime-down", node, "docker is stopped"),
            ("node2", "dnsmasq", "cluster-dns-search-missing", node, "dnsmasq"),
            ("node2", "NetworkManager", "networkmanager-dns-not-managed", node, "NetworkManager"),
            ("node2", "origin-node", "kubelet-down", node, "origin-node is stopped"),
            ("master1", "lab-static-pod-controllers", "control-plane-down", master, "controllers"),
            ("master1", "lab-static-pod-api", "control-plane-down", master, "the api static pod"),
            ("master1", "etcd", "etcd-unhealthy", master, "etcd is stopped"),
        ],
    );

    // The API server of 1.9 does not always find etcd again.
    lab.on("master1", "systemctl restart lab-static-pod-api");
    eventually("the API is back", || is_clean(&lab));
    a_restart_into_a_broken_config_is_refused_or_fails(&lab);
    lab.kubectl(r#"run router --image=router --labels=deploymentconfig=router --overrides='{"spec":{"template":{"spec":{"nodeSelector":{"no":"node"}}}}}'"#);
    lab.on("node1", "systemctl stop origin-node");
    let by_api = || lab.run("scan --no-ssh --release 3.11 --upgrade-to 3.11 -o json");
    eventually("the node is NotReady", || {
        by_api().findings().contains(&"node-not-ready node1.example.com".to_owned())
    });
    by_api().says("\"id\": \"platform-pod-failing\"").says("it is not scheduled to any node");

    lab.on(
        "node1",
        &format!("echo 'kind: Other' >{NODE_CONFIG}; systemctl start --no-block origin-node"),
    );
    eventually("the kubelet's own words are shown", || {
        lab.run("scan -i hosts --only kubelet-down").stdout.contains("not a valid NodeConfig")
    });
    a_restart_that_master_restart_does_not_make_is_not_taken_for_one(&lab);
}

fn a_restart_into_a_broken_config_is_refused_or_fails(lab: &Lab) {
    let apply = "apply -i hosts --yes --only service-files-not-loaded --timeout";
    let starts = lab.api_starts("master1");
    lab.while_changed("master1", MASTER_CONFIG, "sed -i s/:2379/:2399/ $file", || {
        lab.run(&format!("{apply} 30")).says("reaches none of the etcd members")
    });
    assert_eq!(lab.api_starts("master1"), starts);

    // Only the controllers read this key.
    let lose_key = "sed -i 's/privateKeyFile: .*/privateKeyFile: gone.key/' $file";
    lab.while_changed("master1", MASTER_CONFIG, lose_key, || {
        lab.run(&format!("{apply} 30")).exits(1).says("the controllers static pod")
    });
    eventually("the controllers are back", || is_clean(lab));
}

/// The report is shown if the test fails.
fn is_clean(lab: &Lab) -> bool {
    let scan = lab.run("scan -i hosts");
    println!("{}", scan.stdout);
    scan.code == Some(0)
}

/// The script for Docker does this on a master with CRI-O.
fn a_restart_that_master_restart_does_not_make_is_not_taken_for_one(lab: &Lab) {
    let apply = "apply -i hosts --yes --only service-files-not-loaded --waive node1 --timeout";
    lab.on("master1", &format!("touch {MASTER_CONFIG}"));
    lab.while_changed(
        "master1",
        "/usr/local/bin/master-restart",
        "echo '#!/bin/true' >$file",
        || lab.run(&format!("{apply} 2")).exits(1).says("did not restart the api static pod"),
    );
    let starts = lab.api_starts("master1");
    lab.run(&format!("{apply} 90")).exits(0).says("fixed");
    assert_eq!(lab.api_starts("master1"), starts + 1);
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_service_on_old_files_is_reported_and_restarted() {
    let lab = Lab::up("uppercase-ha");
    let stale = "service-files-not-loaded";
    let plan = lab.run("scan -i hosts --upgrade-to 3.11 -o json").json()["upgrade"]["plan"].take();
    assert_eq!(plan[0]["blockers"][0]["id"], "uppercase-node-cn");
    assert!(plan[3]["blockers"].to_string().contains("leftover-node-kubeconfig"), "{plan:#}");

    // The kill comes between the restore of the last master's config and its restart.
    let running =
        lab.start("apply -i hosts --yes --only uppercase-node-cn").until("Let the nodes return");
    lab.on("master3", r#"printf '%s\n' '#!/bin/sh' '[ $1 != restart ] || exec sleep 2' 'exec /usr/bin/systemctl "$@"' >/usr/local/bin/systemctl; chmod +x /usr/local/bin/systemctl"#);
    let running = running.until("master3.example.com: restart");
    running.signal(Signal::KILL);
    running.finish();
    lab.on("master3", "sleep 1; rm /usr/local/bin/systemctl");
    assert!(!lab.enforces_node_restriction("master3"));
    lab.run("scan -i hosts -o json").exits(1).finding(stale, "master3.example.com");

    let elsewhere = "apply -i hosts --yes --state-dir other --only";
    lab.run(&format!("{elsewhere} {stale} --break-lock"))
        .exits(1)
        .says("fixed")
        .says("STILL LOOSENED: master1.example.com, master2.example.com. What run");
    assert!(lab.enforces_node_restriction("master3"));
    lab.run("runs --offline").says("master3.example.com");
    lab.run("runs").says("STILL LOOSENED").never_says("master3.example.com");
    lab.run(&format!("{elsewhere} node-restriction-disabled")).exits(0);
    lab.run("runs").never_says("STILL LOOSENED");

    let before_3_10 = "-i hosts --upgrade-to 3.11 --only leftover-node-kubeconfig";
    lab.run(&format!("apply --yes {before_3_10}")).exits(0).says("fixed");
    assert_eq!(
        lab.on("node2", "cd /etc/origin/node; ls system*.kubeconfig"),
        "system:node:node2.example.com.kubeconfig\n"
    );
    lab.run(&format!("scan {before_3_10}")).exits(0);

    lab.shell("sed -i s/^openshift_release=v3.7/openshift_release=v3.9/ hosts").exits(0);
    let (api, controllers) = ("atomic-openshift-master-api", "atomic-openshift-master-controllers");
    lab.on("master1", &format!("systemctl kill --signal=STOP {controllers}"));
    lab.run("scan -i hosts -o json").exits(1).finding("control-plane-down", "master1.example.com");
    lab.on("master1", &format!("systemctl kill --signal=CONT {controllers}"));
    each_is_named(
        &lab,
        "3.9",
        &[
            ("master2", api, "control-plane-down", "master2.example.com", api),
            ("master3", controllers, "control-plane-down", "master3.example.com", controllers),
            ("node1", "atomic-openshift-node", "kubelet-down", "node1.example.com", "is stopped"),
            ("api", "haproxy", "control-plane-down", "api.example.com:8443", "no master reaches"),
            ("master1", "etcd", "etcd-unhealthy", "master1.example.com", "etcd is stopped"),
        ],
    );
}
