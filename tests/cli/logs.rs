//! `--log`, from the command line to the findings.

use crate::common::{Ran, Sandbox};

const LOCKOUT: &str = "Oct 10 03:40:32 n1.test origin-node[5]: E1010 03:40:32.3 5 status.go:106] \
    nodes \"n1.test\" is forbidden: node N1.Test cannot modify node n1.test\n";
const SYNC_WAIT: &str = "TASK [manage_node : Wait for sync DS to set annotations on all nodes] ***\n\
    FAILED - RETRYING: Wait for sync DS to set annotations on all nodes (1 retries left).\n";

fn no_group(host: &str) -> String {
    format!(
        "TASK [Validate groups] ***\nfatal: [m1.test]: FAILED! => {{\n    \"msg\": \
        \"last_checked_host: {host}, last_checked_var: openshift_node_group_name;\
        openshift_node_group_name must be defined for all nodes\"\n}}\n"
    )
}

fn scan_with(log: impl AsRef<[u8]>, options: &str) -> Ran {
    Sandbox::new().write("a.log", log).run(&format!("scan -o json --log a.log {options}"))
}

fn scan(log: impl AsRef<[u8]>) -> Ran {
    scan_with(log, "")
}

#[test]
fn a_message_gets_one_class_and_blames_the_host_that_it_is_about() {
    let failed = |task: &str, result: &str| {
        format!("TASK [{task}] ***\nfatal: [m1.test]: FAILED! => {{{result}}}\n")
    };
    let node = |name: &str, annotation: &str| {
        format!(
            r#"{{"metadata": {{"annotations": {{{annotation}"volumes.kubernetes.io/x": "true"}}, "name": "{name}"}}}}"#
        )
    };
    let nodes = [node("n1", r#""node.openshift.io/md5sum": "0", "#), node("n2", "")];
    let sync = "Wait for sync DS to set annotations on all nodes";
    let no_network = "Jan 7 17:03:52 n1 origin-node: NetworkPlugin cni failed to set up pod:";
    for (log, id, subject, confidence) in [
        (LOCKOUT.to_owned(), "uppercase-node-cn", "n1.test", "confirmed"),
        (r#"node "N1" cannot modify node "n1""#.to_owned(), "uppercase-node-cn", "n1", "confirmed"),
        (LOCKOUT.replace("N1.Test", "n2.test"), "unrecognised-failure", "n1.test", "confirmed"),
        (no_group("etcd-0.test"), "etcd-host-in-nodes", "etcd-0.test", "suspected"),
        (no_group("cns-1.test"), "node-group-missing", "cns-1.test", "confirmed"),
        (no_group("master-etcd-1"), "node-group-missing", "master-etcd-1", "confirmed"),
        (
            failed(sync, &format!(r#""items": [{}]"#, nodes.join(", "))),
            "node-config-unsynced",
            "n2",
            "suspected",
        ),
        (failed(sync, r#""attempts": 60"#), "node-config-unsynced", "a.log", "suspected"),
        (
            format!("{no_network} stat /var/lib/calico/nodename"),
            "calico-ds-ready-missing",
            "n1",
            "suspected",
        ),
        (format!("{no_network} no such device"), "unrecognised-failure", "n1", "confirmed"),
        (
            failed("t", r#""msg": "Control plane pods didn't come up""#),
            "control-plane-not-starting",
            "m1.test",
            "suspected",
        ),
        (
            failed("Wait for Node Registration", r#""stderr": "nodes \"N1\" not found""#),
            "uppercase-hostname",
            "n1",
            "confirmed",
        ),
        (
            failed("Wait for Node Registration", r#""stderr": "nodes \"n1\" not found""#),
            "unrecognised-failure",
            "m1.test",
            "confirmed",
        ),
        (
            failed("t", r#""msg": "failed expects to filter on a list of identity providers""#),
            "inventory-syntax",
            "a.log",
            "suspected",
        ),
        (
            failed("t", r#""msg": "last_checked_host: n3, last_checked_var: x;no""#),
            "unrecognised-failure",
            "n3",
            "confirmed",
        ),
    ] {
        let ran = scan(&log).exits(1);
        assert_eq!(ran.findings(), [format!("{id} {subject}")], "{log}");
        let finding = ran.finding(id, subject);
        assert_eq!(finding["confidence"], confidence, "{log}");
        assert_eq!(finding["fix"], "manual");
    }
}

#[test]
fn a_retry_that_ends_in_ok_is_no_finding() {
    let ran = scan(format!("{SYNC_WAIT}ok: [m1 -> m1] => {{\"attempts\": 159}}\n")).exits(0);
    assert_eq!(ran.findings(), [""; 0]);
}

#[test]
fn the_inventory_says_which_host_is_dedicated_to_etcd() {
    let sandbox = Sandbox::new();
    let inventory = "[masters]\netcd-m\n[etcd]\netcd-m\nstore openshift_ip=192.0.2.7\n\
        [nodes]\netcd-m\nstore\n[OSEv3:children]\nmasters\nnodes\netcd\n";
    sandbox.write("hosts", inventory);
    sandbox.write("a.log", no_group("192.0.2.7") + &no_group("etcd-m"));
    let only = "--only etcd-host-in-nodes,node-group-missing";
    let ran = sandbox.run(&format!("scan -o json --offline -i hosts --log a.log {only}"));
    assert_eq!(ran.findings(), ["etcd-host-in-nodes store", "node-group-missing etcd-m"]);
    assert_eq!(ran.finding("etcd-host-in-nodes", "store")["confidence"], "confirmed");
}

#[test]
fn a_class_is_not_blamed_on_a_release_that_cannot_have_it() {
    let ran = scan_with(no_group("n1"), "--release 3.9");
    assert_eq!(ran.findings(), ["unrecognised-failure n1"]);
}

#[test]
fn skipping_a_class_does_not_move_the_blame() {
    let ran = scan_with(no_group("etcd-0"), "--skip etcd-host-in-nodes").exits(0);
    assert_eq!(ran.findings(), [""; 0]);
}

#[test]
fn encodings_colours_and_prefixes_change_nothing() {
    let log = no_group("n2.test") + LOCKOUT;
    let each_line = |change: &dyn Fn(usize, &str) -> String| {
        let lines = log.lines().enumerate();
        lines.flat_map(|(n, line)| change(n, line).into_bytes()).collect::<Vec<_>>()
    };
    let windows = format!("\u{feff}{}", log.replace('\n', "\r\n"));
    let expected = scan(&log).json()["findings"].clone();
    assert_eq!(expected.as_array().map(Vec::len), Some(2));
    for variant in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        [b"caf\xe9 ", log.as_bytes()].concat(),
        each_line(&|_, line| format!("\x1b[0;31m{line}\x1b[0m\n")),
        each_line(&|_, line| format!("    default: {line}\n")),
        each_line(&|n, line| format!("2018-10-26 08:12:4{n},001 p=7 u=root |  {line}\n")),
    ] {
        assert_eq!(scan(variant).json()["findings"], expected);
    }
}

#[test]
fn a_failure_may_be_wrapped_or_run_together() {
    let log = no_group("n2.test");
    for variant in [
        log.replace('\n', " "),
        log.replace("must be", "must\nbe").replace("host: ", "host:\n"),
        log.replace("defined", "def\nined").replace("n2.test", "n2.t\nest"),
    ] {
        assert_eq!(scan(variant).findings(), ["node-group-missing n2.test"]);
    }
}

#[test]
fn a_log_yields_to_the_state_of_a_host_that_was_read() {
    let sandbox = Sandbox::new();
    let host = serde_json::json!({"name": "n1.test", "roles": ["node"], "state": {"read": "n1"}, "credential": "absent"});
    let facts = serde_json::json!({"stated_release": "3.7", "sources": {"hosts": {"read": "1"}}, "hosts": [host]});
    let snapshot = serde_json::json!({"ocp_fix_snapshot": 1, "facts": facts});
    sandbox.write("healthy.json", snapshot.to_string());
    sandbox.write("a.log", format!("{LOCKOUT}node N2 cannot modify node n2\n"));
    let ran = sandbox.run("scan -o json --from healthy.json --log a.log");
    let denied = ran.finding("uppercase-node-cn", "n1.test");
    assert_eq!((&denied["severity"], &denied["blocks_upgrade"]), (&"info".into(), &false.into()));
    assert_eq!(ran.finding("uppercase-node-cn", "n2")["severity"], "critical");
    ran.says("the state that was read does not show this");
}

#[test]
fn a_snapshot_keeps_the_findings_and_no_secret() {
    let sandbox = Sandbox::new();
    let failure =
        r#"fatal: [a]: FAILED! => {"cmd": "login --password hunter2", "token": "hunter2"}"#;
    sandbox.write("a.log", format!("{LOCKOUT}{failure}\n"));
    let direct = sandbox.run("scan -o json --log a.log").never_says("hunter2");
    sandbox.run("collect --log a.log --file s.json").exits(0);
    assert!(!sandbox.read("s.json").contains("hunter2"));
    let stored = sandbox.run("scan -o json --from s.json").exits(1);
    assert_eq!(stored.json()["findings"], direct.json()["findings"]);
}

#[test]
fn nothing_is_fixed_from_a_log_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.log", LOCKOUT);
    let ran = sandbox.run("apply --yes -o json --only uppercase-node-cn --log a.log --release 3.7");
    assert_eq!(ran.exits(0).json()["fixes"][0]["outcome"], "manual");
}

#[test]
fn a_lone_log_reads_no_default_cluster_and_may_come_from_a_pipe() {
    let sandbox = Sandbox::new();
    sandbox.write(".kube/config", "not: [a kubeconfig");
    sandbox.write("a.log", LOCKOUT);
    let mut command = sandbox.command("scan -o json --log a.log --log -");
    let ran = Ran::from(command.write_stdin(LOCKOUT).output().unwrap()).exits(1);
    assert_eq!(ran.json()["complete"], true);
    let evidence = &ran.finding("uppercase-node-cn", "n1.test")["evidence"];
    assert_eq!([&evidence[0]["source"], &evidence[1]["source"]], ["a.log", "stdin"]);
}

#[test]
fn a_scan_without_a_log_does_not_miss_one() {
    let sandbox = Sandbox::new();
    sandbox.write("hosts", "[masters]\nm1\n");
    let ran = sandbox.run("scan -o json --offline -i hosts");
    ran.says("not_checked").never_says("\"logs\"");
}

#[test]
fn a_log_that_cannot_be_read_is_never_clean() {
    let sandbox = Sandbox::new();
    sandbox.run("scan --log gone.log").exits(2).says("gone.log; check the path");
    sandbox.run("scan --log .").exits(2).says("pass a text file");
    scan(b"\x1f\x8b\x08\0\0\0").exits(2).says("zcat");
    scan("").exits(3).says("a.log is empty");
}
