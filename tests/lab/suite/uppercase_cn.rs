use serde_json::json;

use crate::{
    common::eventually,
    harness::{Lab, MASTER_CONFIG, NODE_CONFIG},
    terminal::Person,
};

const MASTERS: [&str; 3] = ["master1", "master2", "master3"];
const SCAN: &str = "scan -i hosts --skip uppercase-hostname --skip node-not-ready -o json";
const FIX: &str = "apply -i hosts --yes --only uppercase-node-cn";
const BOTH: [&str; 2] =
    ["uppercase-node-cn node2.example.com", "uppercase-node-cn node3.example.com"];
const SERIAL: &str = "/etc/origin/master/ca.serial.txt";

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn three_masters_are_scanned_fixed_at_a_terminal_and_undone() {
    let lab = Lab::up("uppercase-ha");
    let hosts = [&MASTERS[..], &["node1", "node2", "node3"]].concat();
    let files = || {
        hosts.iter().map(|host| lab.tree(host, "/etc/origin /etc/sysconfig")).collect::<Vec<_>>()
    };
    let (files_before, objects_before) = (files(), lab.objects());
    let master_configs = || MASTERS.map(|master| lab.file(master, MASTER_CONFIG));
    let (configs_before, node_config_before) = (master_configs(), lab.file("node2", NODE_CONFIG));
    let (serial_before, spare) =
        (lab.file("master1", SERIAL), "/etc/origin/node/system:node:node3.example.com.kubeconfig");
    let spare_before = lab.file("node3", spare);

    let scan = lab.run(SCAN).exits(1);
    assert_eq!(scan.findings(), BOTH);
    scan.says("not registered")
        .says("NotReady: NodeRestriction rejects its reports; a lower-case kubeconfig is there");
    a_snapshot_gives_the_same_findings_and_plan(&lab);
    assert_eq!(
        (files(), lab.objects()),
        (files_before.clone(), objects_before),
        "scan, collect and --dry-run change nothing"
    );
    lab.on("master1", "test ! -e /var/lib/ocp-fix");
    lab.run("runs").exits(0).says("No runs");

    let mut person = Person::types(&lab, "apply --interactive -i hosts --skip uppercase-hostname");
    assert!(person.sees("Fix 1 of 1").contains("1. uppercase-node-cn (disruptive): node2"));
    assert!(
        person.picks("only turn it off, for now", 0).contains("CN=system:node:NODE2.Example.com")
    );
    let plan = person.picks("  quit", 1);
    assert!(
        plan.contains("+masterKubeConfig: system:node:node2.example.com.kubeconfig")
            && plan.contains("Restarts atomic-openshift-master-api"),
        "{plan}"
    );
    assert!(person.ends_with(0).contains("fixed"));

    assert!(lab.is_ready("node2") && lab.is_ready("node3"));
    assert_eq!(master_configs(), configs_before);
    for master in MASTERS {
        assert!(lab.enforces_node_restriction(master));
        assert_eq!(lab.api_starts(master), 3, "one toggle");
    }
    assert_eq!(
        lab.file("node2", NODE_CONFIG),
        node_config_before.replace("NODE2.Example.com.kubeconfig", "node2.example.com.kubeconfig")
    );
    assert_eq!(
        lab.file("node3", spare),
        spare_before,
        "a valid lower-case kubeconfig is used as it is"
    );
    the_certificate_is_as_the_installers(&lab, &serial_before);
    assert_eq!(
        lab.on("master1", "ls /etc/origin/generated-configs | grep -ic '^node-node[23]' || true"),
        "0\n"
    );

    lab.run(SCAN).exits(0);
    let files_after = files();
    assert_eq!(lab.run(&format!("{FIX} -o json")).exits(0).json()["changed"], false);
    assert_eq!(files(), files_after);
    assert_eq!(lab.run("runs -o json").json()["runs"].as_array().unwrap().len(), 1);
    lab.shell("cat $XDG_STATE_HOME/ocp-fix/runs/*").exits(0).holds_no_secret();

    lab.run("undo --yes").exits(0).says("locked out again").says("serial number does not go back");
    let without_serial = |trees: Vec<String>| {
        trees.concat().lines().filter(|line| !line.ends_with(SERIAL)).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(without_serial(files()), without_serial(files_before));
    assert_ne!(lab.file("master1", SERIAL), serial_before);
    assert_eq!(lab.run(SCAN).exits(1).findings(), BOTH);
    eventually("node2 is locked out again", || !lab.is_ready("node2"));
}

fn a_snapshot_gives_the_same_findings_and_plan(lab: &Lab) {
    lab.run("collect -i hosts --file snapshot.json").exits(0);
    lab.shell("cat snapshot.json").holds_no_secret();
    assert_eq!(
        lab.run("scan --from snapshot.json -o json").json()["findings"],
        lab.run("scan -i hosts -o json").json()["findings"]
    );
    let steps = |source: &str| {
        let plan = lab
            .run(&format!("apply --dry-run --only uppercase-node-cn {source}"))
            .exits(0)
            .holds_no_secret()
            .stdout;
        // The new names of the installer's cached files hold the time.
        let steps = plan
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(['-', '+']) && !line.starts_with("- rename"));
        steps.map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(steps("--from snapshot.json"), steps("-i hosts"));
}

fn the_certificate_is_as_the_installers(lab: &Lab, serial_before: &str) {
    let serial = format!("{:02X}", u64::from_str_radix(serial_before, 16).unwrap() + 1);
    assert_eq!(lab.file("master1", SERIAL), serial);
    let report = lab.on(
        "node2",
        "cd /etc/origin/node; new=system:node:node2.example.com
        stat -c '%a %U:%G' $new.{crt,key,kubeconfig}
        head -n 1 $new.key
        openssl verify -CAfile ca.crt -purpose sslclient $new.crt
        openssl x509 -in $new.crt -noout -serial -text -checkend $((729 * 86400))
        openssl x509 -in $new.crt -noout -checkend $((731 * 86400)) || ls *NODE2*.key",
    );
    let expected = [
        "644 root:root\n600 root:root\n600 root:root\n-----BEGIN RSA PRIVATE KEY-----\n",
        &format!("serial={serial}\n"),
        "Subject: O = system:nodes, CN = system:node:node2.example.com\n",
        "Public-Key: (2048 bit)",
        "sha256WithRSAEncryption",
        "Digital Signature, Key Encipherment\n",
        "TLS Web Client Authentication\n",
        "CA:FALSE",
        "Certificate will not expire\nCertificate will expire\nsystem:node:NODE2.Example.com.key\n",
    ];
    for part in expected {
        assert!(report.contains(part), "no {part:?} in {report}");
    }
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_failed_node_locks_nobody_out_and_resume_finishes() {
    let lab = Lab::up("uppercase");
    let (master_before, node3_before) =
        (lab.file("master1", MASTER_CONFIG), lab.tree("node3", "/etc/origin"));
    lab.run(&format!("{FIX} --limit node2"))
        .exits(1)
        .says("would lock out node3.example.com")
        .says("outside --limit");
    lab.run("apply -i hosts --yes --skip uppercase-hostname")
        .exits(0)
        .says("add --only uppercase-node-cn");

    lab.add_to_unit(
        "node3",
        "origin-node",
        &format!("ExecStartPre=/bin/grep -q Node3 {NODE_CONFIG}"),
    );
    lab.run(FIX)
        .exits(1)
        .says("origin-node did not start on node3.example.com")
        .says("STILL LOOSENED: master1.example.com")
        .says("ocp-fix resume");
    assert_eq!(lab.tree("node3", "/etc/origin"), node3_before, "the failed node is put back");
    assert!(!lab.enforces_node_restriction("master1") && lab.is_ready("node2"));
    eventually("node3 works as it did", || lab.is_ready("node3"));
    let scan = lab.run(SCAN).exits(1).says("Ready only because NodeRestriction is off");
    assert_eq!(scan.findings(), ["node-restriction-disabled master1.example.com", BOTH[1]]);
    assert_eq!(
        scan.finding("node-restriction-disabled", "master1.example.com")["caused_by"],
        json!([{ "id": "uppercase-node-cn", "subject": "node3.example.com" }])
    );
    lab.run("runs").says("unfinished").says("STILL LOOSENED");

    lab.restore_unit("node3", "origin-node");
    lab.run("resume --yes").exits(0).says("fixed");
    assert_eq!(lab.file("master1", MASTER_CONFIG), master_before);
    assert!(lab.enforces_node_restriction("master1") && lab.is_ready("node3"));
    assert_eq!(lab.api_starts("master1"), 3, "one toggle");
    lab.run(SCAN).exits(0);

    lab.on("node2", &format!("echo '# mine' >>{NODE_CONFIG}"));
    lab.run("undo --dry-run").exits(0).says("keep the later edit");
    lab.run("undo --yes").exits(0);
    assert!(
        lab.on("node2", &format!("grep -E 'NODE2|mine' {NODE_CONFIG}"))
            .ends_with("kubeconfig\n# mine\n")
    );
    relief_then_keep_then_the_plugin_again(&lab, &master_before);
}

fn relief_then_keep_then_the_plugin_again(lab: &Lab, master_before: &str) {
    let enable = "apply -i hosts --yes --only node-restriction-disabled";
    lab.run(&format!("{FIX} --choose admission=relief")).exits(0).says("relieved");
    assert!(!lab.enforces_node_restriction("master1") && lab.is_ready("node2"));
    lab.run(enable).exits(1).says("node2.example.com would be locked out");

    let starts = lab.api_starts("master1");
    lab.run(&format!("{FIX} --choose admission=keep --batch 2")).exits(0);
    assert_eq!(lab.api_starts("master1"), starts);

    lab.on("node1", "systemctl stop ssh");
    lab.run(enable).exits(1).says("--waive node1.example.com accepts that risk");
    assert!(!lab.enforces_node_restriction("master1"));
    lab.run(&format!("{enable} --waive node1")).exits(0).says("fixed");
    assert!(lab.enforces_node_restriction("master1"));
    assert_eq!(lab.file("master1", MASTER_CONFIG), master_before);
    lab.run("undo --yes").exits(0);
    assert!(!lab.enforces_node_restriction("master1"));
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn on_3_6_it_blocks_the_upgrade_and_is_fixed_with_no_toggle() {
    let lab = Lab::up("uppercase-3.6");
    lab.run(SCAN).exits(0);
    lab.shell("sed -i s/^openshift_release=v3.6/openshift_release=v3.7/ hosts").exits(0);
    let scan = lab.run(&format!("{SCAN} --upgrade-to 3.7")).exits(1);
    assert_eq!(scan.findings(), [BOTH[0]]);
    assert_eq!(scan.finding("uppercase-node-cn", "node2.example.com")["blocks_upgrade"], true);

    // No inventory: the hosts come from the API, and sudo stands in for root.
    let mut person = Person::types(&lab, "apply --upgrade-to 3.7 --ssh-user cloud");
    person.picks("  quit", 4);
    person.sees("## Confirm by hand");
    person.picks("  quit", 2);
    // A bare Enter is no answer.
    person.answers("signed on master1.example.com?", "\ny");
    person.answers("node-config.yaml?", "n");
    assert!(person.ends_with(1).contains("unfinished"));
    let mut person = Person::types(&lab, "resume");
    person.answers("Resume run", "y");
    person.ends_with(0);

    lab.run(&format!("{SCAN} --upgrade-to 3.7")).exits(0);
    assert!(lab.is_ready("node2"));
    assert_eq!(lab.api_starts("master1"), 1);
}
