//! Three masters with TLS etcd, whose every certificate and CA ends.

use rustix::process::Signal;

use crate::{common::eventually, harness::Lab, terminal::Person};

const MASTERS: [&str; 3] = ["master1", "master2", "master3"];
const ETCDCTL: &str = "cd /etc/etcd; . ./etcd.conf; ETCDCTL_API=3 etcdctl \
    --endpoints=$ETCD_LISTEN_CLIENT_URLS --cacert=ca.crt --cert=peer.crt --key=peer.key";
/// A restart breaks the connections that are open, so a client has to repeat such a request once.
const CLIENT: &str = r#"
for part in certificate key; do sed -n "s/.*client-$part-data: //p" admin.kubeconfig | base64 -d; done >client.pem
sed -n 's/.*certificate-authority-data: //p' admin.kubeconfig | base64 -d >ca.pem
ask() { curl -fsS --max-time 60 --cacert ca.pem --cert client.pem https://api.example.com:8443/api/v1/nodes >/dev/null; }
$ocp_fix certs -i hosts --renew --new-keys --yes >renewal 2>&1 &
while kill -0 $! 2>/dev/null; do ask || ask || echo failed; echo asked; sleep 0.5; done
wait $! || { cat renewal; exit 1; }
"#;

fn keys(lab: &Lab, names: &str) -> String {
    lab.on("master1", &format!("cd /etc; shopt -s extglob\nsha256sum {names}"))
}

/// By OpenSSL, which compares the serial number of etcd's CA, and by etcd itself.
fn every_member_works(lab: &Lab) {
    for master in MASTERS {
        lab.on(
            master,
            &format!(
                "{ETCDCTL} endpoint health; openssl verify -CAfile ca.crt peer.crt server.crt"
            ),
        );
        lab.on(master, "cd /etc/origin/master; openssl verify -CAfile ca-bundle.crt master.server.crt admin.crt");
    }
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn three_masters_come_back_when_every_certificate_and_ca_has_expired() {
    let lab = Lab::up("etcd-tls-ha");
    lab.kubectl("create configmap before --from-literal=kept=yes");
    let all_keys = "origin/*/*.key etcd/*.key etcd/ca/ca.key";
    let old_keys = keys(&lab, all_keys);
    lab.age(-1);

    // Each kill leaves services that have not loaded their new files.
    let fix = "apply -i hosts --connect-timeout 2 --only cluster-certs-expired";
    let running = lab.start(&format!("{fix} --yes")).until("master2.example.com: restart etcd");
    running.signal(Signal::KILL);
    running.finish();
    lab.on("master3", "test -s /var/lib/ocp-fix/backups/*/etcd/member/snap/db");
    let running =
        lab.start("resume --yes").until("master1.example.com: restart atomic-openshift-master-api");
    running.signal(Signal::KILL);
    running.finish();

    let mut person = Person::types(&lab, &format!("{fix} --interactive --break-lock"));
    person.picks("  quit", 1);
    person.sees("Renew the nodes");
    person.sees("Scan again");
    let end = person.ends_with(0);
    assert!(end.contains("fixed"), "{end}");

    lab.shell(end.lines().find(|line| line.contains("new=$(")).unwrap().trim()).exits(0);
    assert_eq!(lab.kubectl("get configmap before -o jsonpath={.data.kept}"), "yes");
    every_member_works(&lab);
    lab.kubectl("create namespace after");
    eventually("the controllers work", || {
        lab.shell("kubectl get sa/default -n after").code == Some(0)
    });
    eventually("the scan is clean", || lab.run("scan -i hosts").code == Some(0));
    assert!(MASTERS.into_iter().chain(["node1"]).all(|node| lab.is_ready(node)));
    lab.run("certs -i hosts --within 700").exits(0).says("0 certificates");
    assert_eq!(keys(&lab, all_keys), old_keys);
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn three_masters_are_renewed_before_they_expire_while_a_client_runs() {
    let lab = Lab::up("etcd-tls-ha");
    lab.age(9);
    let only_findings = [&MASTERS[..], &["node1"]].concat().into_iter();
    let expected =
        Vec::from_iter(only_findings.map(|it| format!("cluster-certs-expiring {it}.example.com")));
    eventually("all has restarted", || {
        let scan = lab.run("scan -i hosts -o json");
        scan.json()["complete"] == true && scan.findings() == expected
    });
    lab.run("certs -i hosts --within 30").exits(0);
    lab.run("certs -i hosts --fail-within 30").exits(1);

    // An earlier release knew the cluster by the CA's fingerprint alone.
    let folder = "/etc/docker/certs.d/registry.access.redhat.com";
    lab.on(
        "node1",
        &format!("mkdir -p {folder}; ln -s /etc/rhsm/ca/redhat-uep.pem {folder}/redhat-ca.crt"),
    );
    let earlier =
        lab.run("apply -i hosts --yes --only redhat-registry-ca-missing -o json").exits(0).json();
    let earlier = earlier["run"].as_str().unwrap();
    let journal = format!("$XDG_STATE_HOME/ocp-fix/runs/{earlier}.jsonl");
    lab.shell(&format!(
        "jq -c 'if .cluster then .cluster |= .[:1] else . end' {journal} >old; cp old {journal}"
    ))
    .exits(0);

    let (signers, leaves) = (
        "origin/master/*@(ca|signer).key etcd/ca/ca.key",
        "origin/*/!(*ca|*signer|service*).key etcd/*.key",
    );
    let before = [signers, leaves].map(|names| keys(&lab, names));
    let client = lab.shell(CLIENT).exits(0).never_says("failed");
    assert!(client.stdout.lines().count() > 20, "{}", client.stdout);

    assert_eq!(keys(&lab, signers), before[0]);
    assert!(keys(&lab, leaves).lines().all(|it| !before[1].contains(it)));
    every_member_works(&lab);
    lab.on(
        "master1",
        "ETCDCTL_API=3 etcdctl snapshot status /var/lib/ocp-fix/backups/*/etcd/snapshot.db",
    );
    lab.run("certs -i hosts --fail-within 700").exits(0);
    eventually("the scan is clean", || lab.run("scan -i hosts").code == Some(0));
    lab.run(&format!("undo {earlier} --yes")).exits(0).says("undone");

    members_that_still_work_are_renewed_in_turn(&lab);
    a_master_with_a_bad_key_is_not_restarted(&lab);
}

const FIX: &str = "apply -i hosts --yes --timeout 60 --only cluster-certs-expired";

/// Whichever is the leader, its peer certificate has expired.
fn members_that_still_work_are_renewed_in_turn(lab: &Lab) {
    MASTERS.into_iter().for_each(|master| lab.expire(master, &["/etc/etcd/peer.crt"]));
    lab.expire("master3", &["/etc/etcd/server.crt"]);
    lab.run(FIX).exits(0).says("Renew etcd's members, one at a time").never_says("that are down");
    every_member_works(lab);
}

fn a_master_with_a_bad_key_is_not_restarted(lab: &Lab) {
    let key = "/etc/origin/master/master.server.key";
    lab.expire("master2", &["/etc/origin/master/master.kubelet-client.crt"]);
    lab.while_changed("master2", key, "cat /etc/etcd/peer.key >$file", || {
        lab.run(FIX).exits(1).says("does not fit its key").never_says("restart atomic")
    });
    lab.while_changed("master2", key, "truncate -s 600 $file", || {
        lab.run(FIX).exits(1).says("master.server.key is in use and holds no whole key")
    });
}
