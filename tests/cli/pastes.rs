//! Tickets and pasted output, from the command line to the findings.

use crate::common::{Ran, Sandbox};

const NODES: &str = "NAME STATUS ROLES AGE VERSION\nn1 Ready worker 9d v1.27.6\n";

fn scan(text: &str) -> Ran {
    Sandbox::new().write("ticket.txt", text).run("scan -o json ticket.txt")
}

#[test]
fn each_table_shows_its_fault_and_is_silent_without_it() {
    for (header, faulty, healthy) in [
        (
            "NAME STATUS ROLES AGE VERSION",
            "n1 NotReady worker 9d v1.27.6",
            "n1 NotReady worker 20s v1.27.6",
        ),
        ("NAME READY STATUS RESTARTS AGE", "a 0/1 CrashLoopBackOff 9 1h", "a 0/1 Completed 0 1h"),
        (
            "NAME READY STATUS RESTARTS AGE",
            "a 1/1 Running 90 (40s ago) 9d",
            "a 1/1 Running 90 (2d ago) 9d",
        ),
        ("NAME READY UP-TO-DATE AVAILABLE AGE", "a 0/2 2 0 3h", "a 0/0 0 0 3h"),
        ("NAME DESIRED CURRENT READY AVAILABLE AGE", "a 2 2 5d", "a 2 2 2 2 5d"),
        ("NAME REVISION DESIRED CURRENT TRIGGERED BY", "a 1 3 0 config", "a 1 3 3 config"),
        ("NAME STATUS COMPLETIONS DURATION AGE", "a Failed 0/1 3h 3h", "a Complete 1/1 3s 3h"),
        (
            "NAME HOST/PORT PATH SERVICES PORT",
            "a HostAlreadyClaimed web 80",
            "a a.example.com web 80",
        ),
        (
            "NAME ASSESSMENT PHASE VERSION EST",
            "n1 Degraded Draining 4.14.0 ?",
            "n1 Outdated Pending 4.14.0 ?",
        ),
        ("NAME STATUS MESSAGE ERROR", "etcd-0 Unhealthy refused", "etcd-0 Healthy ok"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            scan(&[header, faulty, ""].join(line_end)).exits(1);
        }
        scan(&format!("{header}\n{healthy}\n")).exits(0);
    }
}

#[test]
fn a_complaint_that_the_output_does_not_explain_is_not_a_clean_scan() {
    scan(&format!("Hi, our upgrade failed and we need help.\n\n{NODES}"))
        .exits(3)
        .says("shows none");
    scan(&format!("Hi, our upgrade failed but it is fine now.\n\n{NODES}")).exits(0);
    scan(&format!("{NODES}\nIf you have received this email in error, tell us.\n")).exits(0);
    scan(&format!("{NODES}Content-Transfer-Encoding: base64\n\nYQ==\n")).exits(3).says("base64");
}

#[test]
fn an_object_shows_its_fault_with_no_words_around_it() {
    let pod = |state: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  namespace: shop\nstatus:\n  \
            containerStatuses:\n  - name: a\n    state:\n      {state}\n"
        )
    };
    scan(&pod("waiting: {reason: CrashLoopBackOff}")).exits(1).says("crashes");
    assert_eq!(scan(&pod("running: {}")).findings(), [""; 0]);
}

#[test]
fn a_wait_for_a_node_that_has_ended_is_no_fault() {
    let waited = "Events:\n  Warning  FailedScheduling  9m  scheduler  0/3 nodes are available: 3 Insufficient cpu.\n";
    assert_eq!(scan(waited).findings(), ["pod-cannot-schedule ticket.txt"]);
    scan(&format!("{waited}  Normal   Scheduled  8m  scheduler  Successfully assigned a\n"))
        .exits(0);
}

#[test]
fn a_sign_off_is_no_host_of_the_inventory_above_it() {
    let ticket = "Hello, here is what we use on our cluster:\n\n[OSEv3:children]\nmasters\nnodes\netcd\n\
        [OSEv3:vars]\nopenshift_deployment_type=okd\n[masters]\nm1\n[etcd]\nm1\n[nodes]\nm1\n";
    let plain = scan(ticket).exits(1).findings();
    assert_eq!(scan(&format!("{ticket}\nThanks\nBob\n")).findings(), plain);
}

#[test]
fn what_a_healthy_host_logs_as_it_starts_is_no_failure() {
    let messages = [
        "dbus-daemon[3]: org.freedesktop.DBus.Error.AccessDenied: Failed to set fd limit to 65536",
        "kubelet[4]: E0107 17:03:52.1 4 a.go:1] failed to apply oom score -999: permission denied",
        "kubelet[4]: E0107 17:03:52.1 4 b.go:1] ResolvConfPath is empty.",
    ];
    scan(&messages.map(|it| format!("Jan  7 17:03:52 n1 {it}\n")).concat()).exits(0);
}
