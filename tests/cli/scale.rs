//! What must hold however many hosts there are. Nothing here is timed: `bench/run` does that.

use std::{net::TcpListener, thread};

use crate::common::Sandbox;

#[test]
fn silent_hosts_are_waited_for_side_by_side() {
    const HOSTS: usize = 20;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    // It hangs up only once all are waiting, so a host that waited alone would time out.
    let server = thread::spawn(move || listener.incoming().take(HOSTS).collect::<Vec<_>>().len());
    let inventory =
        format!("[nodes]\nnode[1:{HOSTS}] ansible_host=127.0.0.1 ansible_port={port}\n");

    Sandbox::new()
        .write("hosts", inventory)
        .run("scan -i hosts --no-api --fail-on never --connect-timeout 20")
        .exits(3)
        .says(&format!("0 of {HOSTS} read"))
        .never_says("timed out");
    assert_eq!(server.join().unwrap(), HOSTS);
}

#[test]
fn many_edits_of_an_inventory_are_one_step_that_is_undone_whole() {
    let hosts: String = (0..60)
        .map(|n| format!("NODE{n}.example.com openshift_hostname=NODE{n} # {n}\n"))
        .collect();
    let (sandbox, text) = (Sandbox::new(), format!("[nodes]\n{hosts}"));
    sandbox.write("hosts", &text);
    sandbox
        .run("apply -i hosts --offline --yes --only uppercase-hostname")
        .exits(0)
        .says("make 120 edits");
    assert_eq!(sandbox.read("hosts"), text.to_lowercase());
    sandbox.write("hosts", sandbox.read("hosts") + "later.example.com\n");
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.read("hosts"), text + "later.example.com\n");
}
