//! Clusters whose certificates really have expired.

use rustix::process::Signal;

use crate::{
    common::eventually,
    harness::{Lab, MASTER_CONFIG},
    runbook::Runbook,
    sosreports,
};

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

    sosreports::show(&lab, &["master2", "node1"], &["cluster-certs-expired"]);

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

    sosreports::show(&lab, &["master1", "node1"], &["cluster-certs-expired", "control-plane-down"]);

    let fixed = lab.run(FIX).exits(0).holds_no_secret();
    let position = |step| fixed.stderr.find(step).unwrap();
    assert!(position("restart origin-node") < position("restart the api static pod"));
    lab.shell("scp -q root@master1.example.com:/etc/origin/master/admin.kubeconfig .").exits(0);
    assert!(lab.is_ready("master1") && lab.is_ready("node1"));
    lab.on("node1", "test -L /etc/origin/node/certificates/kubelet-client-current.pem");
    assert_eq!(lab.run(SCAN).exits(0).findings(), [""; 0]);

    a_ca_is_extended_by_hand(&lab);
    the_routers_certificate_is_renewed_and_replaced(&lab);
    a_named_certificate_is_replaced(&lab);
    a_dead_bootstrap_login_is_replaced(&lab);
    a_secret_of_an_earlier_signer_is_made_again(&lab);
}

fn a_ca_is_extended_by_hand(lab: &Lab) {
    lab.expire("master1", &["/etc/origin/master/front-proxy-ca.crt"]);
    lab.expire("master1", &["/etc/origin/master/aggregator-front-proxy.crt"]);
    Runbook::generate_with(lab, "--only cluster-certs-expired").follow();
    lab.on("master1", "cd /etc/origin/master; openssl verify -CAfile front-proxy-ca.crt aggregator-front-proxy.crt");
}

/// Writes `STEM.crt`, with its chain, and `STEM.key` on the bastion.
fn issue_own(lab: &Lab, stem: &str, name: &str) {
    let new = "openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90";
    let script = format!(
        "[[ -e own-ca.crt ]] || {new} -subj /CN=own-ca -addext basicConstraints=CA:TRUE -keyout own-ca.key -out own-ca.crt
        {new} -subj /CN={stem} -addext 'subjectAltName=DNS:{name}' -CA own-ca.crt -CAkey own-ca.key -keyout {stem}.key |
            cat - own-ca.crt >{stem}.crt"
    );
    lab.shell(&script).exits(0);
}

fn the_routers_certificate_is_renewed_and_replaced(lab: &Lab) {
    let (id, secret) = ("hosted-cert-expiry", "secret/default/router-certs");
    lab.on(
        "master1",
        "cd /etc/origin/master
        openssl req -config /dev/null -x509 -newkey rsa:2048 -nodes -days 9 -subj /CN=router -CA ca.crt -CAkey ca.key \
          -addext 'subjectAltName=DNS:*.apps.example.com' -keyout /root/tls.key 2>/dev/null | cat - /root/tls.key ca.crt >/root/tls.crt",
    );
    let create = "scp -q 'root@master1.example.com:tls.*' .
        kubectl create secret generic router-certs --from-file=tls.crt --from-file=tls.key";
    lab.shell(create).exits(0);
    Runbook::generate_with(lab, &format!("--only {id}")).follow();
    lab.run(&format!("scan -i hosts --only {id}")).exits(0);

    lab.kubectl("delete secret router-certs");
    lab.shell(create).exits(0);
    let on_host = r#"{"spec": {"template": {"spec": {"hostNetwork": true, "containers": [{"name": "router", "image": "router"}]}}}}"#;
    lab.kubectl(&format!("run router --generator=run/v1 --image=router --labels=deploymentconfig=router --overrides='{on_host}'"));
    let pods = || lab.kubectl("get pods -l deploymentconfig=router -o name");
    eventually("the router runs", || lab.kubectl("get pods").contains("1/1"));
    let entry = |name| {
        format!(
            "<(kubectl get secret router-certs -o 'jsonpath={{.data.tls\\.{name}}}' | base64 -d)"
        )
    };
    let (pem, key, old_pods) = (entry("crt"), entry("key"), pods());
    let subject = || {
        let script = format!(
            "cat {pem} >now.crt; cat {key} >now.key
            for key in now.crt now.key; do openssl x509 -noout -pubkey -in now.crt | cmp - <(openssl pkey -pubout -in $key); done
            ! cmp -s now.key tls.key && openssl x509 -noout -subject -checkend 5000000 -in now.crt"
        );
        lab.shell(&script).exits(0).stdout
    };
    lab.run(&format!("apply -i hosts --yes --new-keys --only {id}")).exits(0).holds_no_secret();
    assert!(subject().contains("router") && pods() != old_pods);

    let replace = |stem| {
        format!("certs -i hosts --yes --replace {secret} --cert {stem}.crt --key {stem}.key")
    };
    issue_own(lab, "other", "www.example.com");
    lab.run(&replace("other")).exits(1).says("is not for *.apps.example.com");
    issue_own(lab, "wildcard", "*.apps.example.com");
    lab.run(&replace("wildcard")).exits(0).says("custom-cert-replacement").holds_no_secret();
    assert!(subject().contains("wildcard"));
    lab.run("undo --yes").exits(0);
    assert!(subject().contains("router"));
    lab.kubectl("delete rc/router");
}

fn a_named_certificate_is_replaced(lab: &Lab) {
    let path = "/etc/origin/master/other.crt";
    lab.shell("scp -q other.* root@master1.example.com:/etc/origin/master/").exits(0);
    let named = "  namedCertificates: [{certFile: other.crt, keyFile: other.key, names: [www.example.com]}]";
    lab.on("master1", &format!("sed -i '/^servingInfo:/a\\{named}' {MASTER_CONFIG}"));
    issue_own(lab, "www", "*.example.com");
    lab.run(&format!("certs -i hosts --yes --replace {path} --cert www.crt --key other.key"))
        .exits(2);
    lab.run(&format!("certs -i hosts --yes --replace {path} --cert www.crt --key www.key"))
        .exits(0);
    let ask = "curl -sS --cacert own-ca.crt --connect-to ::master1.example.com:8443 -v https://www.example.com/healthz";
    lab.shell(ask).exits(0).says("subject: CN=www");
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
          -days 1825 -keyout service-signer.key -out service-signer.crt 2>/dev/null
        master-restart controllers",
    );
    let stale = [format!("{id} secret/openshift-web-console/webconsole-serving-cert")];
    assert_eq!(lab.run(SCAN).exits(1).findings(), stale);

    lab.run(&format!("apply -i hosts --yes --only {id}")).exits(0).holds_no_secret();
    assert_ne!(pods(), old_pods);
    lab.run("certs -i hosts").exits(0).says("webconsole.openshift-web-console.svc CN=later-signer");
    lab.run("undo --yes").exits(0);
    assert_eq!(lab.run(SCAN).exits(1).findings(), stale);
}
