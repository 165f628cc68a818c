//! Someone else writes to an API object at the worst moment.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    os::fd::AsFd,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use crate::{harness::Lab, terminal::Person};

const UNLABEL: &str = "label node node1.example.com projectcalico.org/ds-ready-";
const FIX: &str = "apply -i hosts --only calico-ds-ready-missing";

pub fn a_label_set_between_plan_and_apply_is_left_alone(lab: &Lab) {
    lab.kubectl(UNLABEL);
    let mut person = Person::types(lab, FIX);
    person.sees("Plan (safe)");
    lab.kubectl("label node node1.example.com projectcalico.org/ds-ready=false");
    person.picks("  quit", 1);
    assert!(person.ends_with(1).contains("has changed since the plan"));
    assert_eq!(
        lab.kubectl("get nodes -l projectcalico.org/ds-ready=false -o name"),
        "nodes/node1.example.com\n"
    );
}

/// A relay in the bastion changes the node just before it passes the first PATCH on.
pub fn a_conflict_is_retried(lab: &Lab) {
    lab.kubectl(UNLABEL);
    let patches = AtomicUsize::new(0);
    let relay = |mut client: TcpStream, mut server: TcpStream| -> io::Result<()> {
        let mut buffer = [0; 1 << 16];
        while let length @ 1.. = client.read(&mut buffer)? {
            if buffer[..length].starts_with(b"PATCH")
                && patches.fetch_add(1, Ordering::Relaxed) == 0
            {
                lab.kubectl("annotate node node1.example.com theirs=kept");
            }
            server.write_all(&buffer[..length])?;
        }
        server.shutdown(Shutdown::Both)
    };
    let in_bastion = || {
        move_into_link_name_space(lab.bastion_network().as_fd(), Some(LinkNameSpaceType::Network))
            .unwrap();
        let listener = TcpListener::bind("127.0.0.1:8002").unwrap();
        listener.set_nonblocking(true).unwrap();
        thread::scope(|scope| {
            let fix = scope.spawn(|| {
                lab.shell(&format!(
                    "kubectl proxy --port 8001 >/dev/null & trap \"kill $!\" EXIT
                    sed -E 's|server: .*|server: http://127.0.0.1:8002|' admin.kubeconfig >relayed
                    for _ in {{1..100}}; do : 2>/dev/null <>/dev/tcp/127.0.0.1/8001 && break; sleep 0.1; done
                    $ocp_fix {FIX} --yes --kubeconfig relayed"
                ))
            });
            while !fix.is_finished() {
                let Ok((client, _)) = listener.accept() else {
                    thread::sleep(std::time::Duration::from_millis(10));
                    continue;
                };
                let server = TcpStream::connect("127.0.0.1:8001").unwrap();
                let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
                scope.spawn(move || io::copy(&mut from, &mut to));
                scope.spawn(move || relay(client, server));
            }
            fix.join().unwrap()
        })
    };
    thread::scope(|scope| scope.spawn(in_bastion).join().unwrap()).exits(0).says("fixed");
    assert!(patches.into_inner() >= 2, "the first patch got a 409");
    assert!(lab.kubectl("get node node1.example.com -o yaml").contains("theirs: kept"));
}
