//! Clusters whose certificates really have expired.

use rustix::process::Signal;

use crate::{common::eventually, harness::Lab, runbook::Runbook};

const SCAN: &str = "scan -i hosts -o json --connect-timeout 2";
const FIX: &str = "apply -i hosts --yes --connect-timeout 2 --only cluster-certs-expired";
const BOOTSTRAP: &str = "/etc/origin/node/bootstrap.kubeconfig";
const CONSOLE: &str = "--namespace=openshift-web-console";

/// All that a renewal must leave as it is.
fn identities(lab: &Lab, host: &str) -> String {
    let script = "cd /etc/origin; for file in */*.crt; do
        openssl x509 -in $file -noout -subject -issuer -pubkey -ext subjectAltName,keyUsage,extendedKeyUsage
        grep -c BEGIN $file
    done; sha256sum */*.key; stat -c '%n %a %U' */*; sed /client-certificate-data/d */*.kubeconfig | sha256sum";
    lab.on(host, script)
}

fn expired_on(hosts: &[&str]) -> Vec<String> {
    hosts.iter().map(|host| format!("cluster-certs-expired {host}.example.com")).collect()
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn expired_masters_and_nodes_are_renewed_with_no_api() {
    let lab = Lab::up("expired");
    let hosts = ["master1", "master2", "node1"];
    let files = || hosts.map(|host| lab.tree(host, "/etc/origin"));
    let before = hosts.map(|host| identities(&lab, host));
    lab.shell("kubectl get nodes --request-timeout=2s").exits(1);
    let down = ["master1", "master2"].map(|it| format!("control-plane-down {it}.example.com"));
    let expected = [expired_on(&hosts), down.into()].concat();
    eventually("the kubelets have started", || lab.run(SCAN).exits(1).findings() == expected);
    let listing = lab.run("certs -i hosts").exits(1).holds_no_secret();
    listing.says("O=system:cluster-admins, O=system:masters, CN=system:admin");

    let untouched = files();
    let expire_signer = "openssl x509 -in $file -signkey ${file%.crt}.key -days -1 -out $file";
    lab.while_changed("master2", "/etc/origin/master/front-proxy-ca.crt", expire_signer, || {
        lab.run(FIX).exits(1).says("front-proxy-ca.crt has expired, so ocp-fix changes nothing")
    });
    assert_eq!(files(), untouched);

    let running = lab.start(FIX).until("renew /etc/origin/master/master.server.crt");
    running.signal(Signal::INT);
    running.finish().exits(1).says("restart atomic-openshift-master-api").says("resume");
    lab.run("resume --yes").exits(0).says("fixed").never_says("ocp-fix undo").holds_no_secret();

    assert_eq!(hosts.map(|host| identities(&lab, host)), before);
    let scan =
        lab.run(SCAN).exits(0).says("master1.example.com:/etc/origin/master/admin.kubeconfig");
    assert_eq!(scan.findings(), [""; 0]);
    let listed = lab.run("certs -i hosts -o json --within 1").exits(0).json();
    let mut left = listed["certificates"].as_array().unwrap().iter();
    assert!(left.next().is_none(), "spare copies are renewed too: {listed:#}");
    // The real API takes the front proxy's word, which it does only for a certificate of that CA.
    lab.on(
        "master2",
        "cd /etc/origin/master
        [[ $(openssl x509 -noout -enddate -in aggregator-front-proxy.crt) == \"$(openssl x509 -noout -enddate -in front-proxy-ca.crt)\" ]]
        /opt/lab/tools/curl -fsS --cacert ca.crt --cert aggregator-front-proxy.crt --key aggregator-front-proxy.key \
          -H 'X-Remote-User: someone' -H 'X-Remote-Group: system:masters' https://localhost:8443/api/v1/nodes",
    );

    let renewed = files();
    lab.run("undo --yes").exits(1).says("an expired one is never put back");
    lab.run("runs").never_says("undone");
    assert_eq!(files(), renewed);

    let kubeconfig = "/etc/origin/node/system:node:node1.example.com.kubeconfig";
    lab.shell("scp -q root@master1.example.com:/etc/origin/master/admin.kubeconfig .").exits(0);
    lab.expire("node1", &["/etc/origin/node/server.crt", kubeconfig]);
    Runbook::generate_with(&lab, "--only cluster-certs-expired").follow();
    assert_eq!(identities(&lab, "node1"), before[2]);
    lab.run(SCAN).exits(0);
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_static_pod_cluster_comes_back_and_its_logins_and_secrets_are_replaced() {
    let lab = Lab::up("expired-3.11");
    let report = lab.run(SCAN).exits(1).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let causes = findings.filter(|finding| finding["caused_by"][0].is_null());
    let causes: Vec<_> = causes.map(|finding| finding["id"].as_str().unwrap()).collect();
    assert_eq!(causes, ["cluster-certs-expired"; 2], "{report:#}");

    let fixed = lab.run(FIX).exits(0).holds_no_secret();
    let position = |step| fixed.stderr.find(step).unwrap();
    assert!(position("restart origin-node") < position("restart the api static pod"));
    lab.shell("scp -q root@master1.example.com:/etc/origin/master/admin.kubeconfig .").exits(0);
    assert!(lab.is_ready("master1") && lab.is_ready("node1"));
    lab.on("node1", "test -L /etc/origin/node/certificates/kubelet-client-current.pem");
    assert_eq!(lab.run(SCAN).exits(0).findings(), [""; 0]);

    a_dead_bootstrap_login_is_replaced(&lab);
    a_secret_of_an_earlier_signer_is_made_again(&lab);
}

fn a_dead_bootstrap_login_is_replaced(lab: &Lab) {
    let id = "node-bootstrap-cert-expired";
    lab.expire("master1", &[BOOTSTRAP]);
    let by_hand = Runbook::generate_with(lab, &format!("--only {id}"));
    by_hand.follow();
    lab.on("master1", &format!("cmp {BOOTSTRAP} /etc/origin/master/admin.kubeconfig"));
    by_hand.take_back();

    let rotated = |kind| format!("/etc/origin/node/certificates/kubelet-{kind}-current.pem");
    lab.kubectl("delete secrets --all --namespace=openshift-infra");
    lab.expire("node1", &[&rotated("client"), &rotated("server")]);
    lab.on("node1", "systemctl restart --no-block origin-node");
    eventually("the kubelet is refused", || {
        lab.on("node1", "journalctl -o cat -u origin-node").contains("request: Unauthorized")
    });
    let scan = lab.run(SCAN).exits(1).never_says("\"id\": \"cluster-certs-expired\"");
    assert_eq!(scan.finding(id, "master1.example.com")["fix"], "safe");
    assert_eq!(scan.finding(id, "node1.example.com")["fix"], "irreversible");

    lab.run(&format!("apply -i hosts --yes --only {id}")).exits(0).never_says("eyJhbG");
    assert_eq!(lab.kubectl("get csr").matches("Approved,Issued").count(), 2);
    assert!(lab.is_ready("node1"));
    lab.run(SCAN).exits(0);
}

fn a_secret_of_an_earlier_signer_is_made_again(lab: &Lab) {
    let id = "service-serving-cert-stale";
    let pods = || lab.kubectl(&format!("get pods {CONSOLE} -o name"));
    let old_pods = pods();
    lab.on(
        "master1",
        "cd /etc/origin/master
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=later-signer \
          -days 1825 -keyout service-signer.key -out service-signer.crt 2>/dev/null",
    );
    let stale = [format!("{id} secret/openshift-web-console/webconsole-serving-cert")];
    assert_eq!(lab.run(SCAN).exits(1).findings(), stale);

    lab.run(&format!("apply -i hosts --yes --only {id}")).exits(0).holds_no_secret();
    assert_ne!(pods(), old_pods);
    lab.run("certs -i hosts").exits(0).says("webconsole.openshift-web-console.svc CN=later-signer");
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.run(SCAN).exits(1).findings(), stale);
}
