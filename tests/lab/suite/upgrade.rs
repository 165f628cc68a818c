//! From no-go to go: a kubelet's real signing requests, a forged one, and a budget.

use serde_json::{Value, json};

use crate::{common::eventually, harness::Lab, runbook::Runbook};

const BUDGET: &str = "poddisruptionbudget/shop/web";
const ROTATED: [&str; 2] = [
    "/etc/origin/node/certificates/kubelet-client-current.pem",
    "/etc/origin/node/certificates/kubelet-server-current.pem",
];

fn verdict(lab: &Lab, options: &str) -> Value {
    lab.run(&format!("scan -i hosts --upgrade-to 3.11 -o json {options}")).json()["upgrade"].take()
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn the_verdict_turns_to_go_as_requests_and_a_budget_are_dealt_with() {
    let lab = Lab::up("bootstrapping");
    lab.run("scan -i hosts --upgrade-to 3.11").exits(0).says("Upgrade to 3.11: GO.");
    assert_eq!(verdict(&lab, "--no-api")["verdict"], "unknown");

    // A request counts after a minute, which the other parts fill.
    lab.expire("node2", &ROTATED);
    lab.on("node2", "systemctl restart --no-block origin-node");
    forge_a_request(&lab);
    an_unfinished_upgrade_is_named(&lab);
    a_budget_is_set_aside_and_restored(&lab);
    only_the_kubelets_own_requests_are_approved(&lab);

    lab.kubectl("certificate deny forged");
    lab.kubectl("delete pdb web -n shop");
    eventually("the verdict is go", || verdict(&lab, "")["verdict"] == "go");
}

/// node1 asks, with its own login, for a serving certificate in the master's name.
fn forge_a_request(lab: &Lab) {
    let request = lab.on(
        "node1",
        "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null \
         -subj /O=system:nodes/CN=system:node:node1.example.com \
         -addext subjectAltName=DNS:master1.example.com 2>/dev/null | base64 -w0",
    );
    let object = json!({
        "apiVersion": "certificates.k8s.io/v1beta1",
        "kind": "CertificateSigningRequest",
        "metadata": { "name": "forged" },
        "spec": { "request": request, "usages": ["digital signature", "key encipherment", "server auth"] },
    });
    lab.kubectl(&format!(
        "create --validate=false --as=system:node:node1.example.com --as-group=system:nodes \
         --as-group=system:authenticated -f - <<<'{object}'"
    ));
}

fn an_unfinished_upgrade_is_named(lab: &Lab) {
    lab.kubectl("cordon node1.example.com");
    lab.while_changed("node1", "/opt/lab/release", "sed -i s/=3.11/=3.9/ $file", || {
        lab.run("scan -i hosts --only upgrade-unfinished")
            .exits(1)
            .says("it has 3.9, and other hosts have 3.11")
            .says("unschedulable: true")
            .says("v3_11/upgrade_nodes.yml");
    });
    lab.kubectl("uncordon node1.example.com");
}

fn a_budget_is_set_aside_and_restored(lab: &Lab) {
    lab.kubectl("create namespace shop");
    lab.kubectl("run web -n shop --image=web --overrides='{\"spec\":{\"template\":{\"spec\":{\"nodeName\":\"node1.example.com\"}}}}'");
    lab.kubectl("create pdb web -n shop --selector=run=web --min-available=1");
    let selection = "--upgrade-to 3.11 --only pdb-blocks-drain --only policy-set-aside";
    let options = format!("-i hosts {selection}");
    let finds = |id: &str| {
        let scan = || lab.run(&format!("scan {options} -o json")).findings();
        eventually(&format!("{id} is found"), || scan() == [format!("{id} {BUDGET}")]);
    };
    let budget = || lab.kubectl("get pdb web -n shop -o json | jq --sort-keys .spec");
    let copies = || lab.kubectl("get configmaps -n kube-system -l ocp-fix/set-aside -o name");
    finds("pdb-blocks-drain");
    let before = budget();
    lab.run("scan -i hosts --only pdb-blocks-drain").exits(0);
    lab.run("scan -i hosts --upgrade-to 3.11").exits(1).says("NO-GO").says(BUDGET);

    lab.run(&format!("apply --yes {options}")).exits(0);
    finds("policy-set-aside");
    assert_eq!(
        lab.run(&format!("apply --yes {options} -o json")).exits(0).json()["changed"],
        false
    );
    lab.run("undo --yes").exits(0);
    assert_eq!((budget(), copies()), (before.clone(), String::new()));

    finds("pdb-blocks-drain");
    let runbook = Runbook::generate_with(lab, selection);
    runbook.follow();
    finds("policy-set-aside");
    runbook.take_back();
    assert_eq!((budget(), copies()), (before, String::new()));
}

fn only_the_kubelets_own_requests_are_approved(lab: &Lab) {
    let id = "node-csr-pending";
    let scan = || lab.run(&format!("scan -i hosts --only {id} -o json"));
    let forged = format!("{id} certificatesigningrequest/forged");
    let both = [forged.clone(), format!("{id} node2.example.com")];
    eventually("both requests count", || scan().findings() == both);
    assert_eq!(scan().finding(id, "node2.example.com")["fix"], "irreversible");
    let issued = || lab.kubectl("get csr | awk '/Approved,Issued/ {print $3}' | sort");

    lab.run("apply -i hosts --yes").says(&format!("add --only {id}"));
    assert_eq!(issued(), "");
    let apply = format!("apply -i hosts --yes --only {id} --timeout 90 -o json");
    lab.run(&apply).exits(0);
    assert!(lab.is_ready("node2"));
    assert_eq!(
        issued(),
        "system:node:node2.example.com\nsystem:serviceaccount:openshift-infra:node-bootstrapper\n"
    );
    assert_eq!(scan().findings(), [forged]);
    assert_eq!(lab.run(&apply).exits(0).json()["changed"], false);
    lab.run("undo --yes").exits(1).says("An approval cannot be undone");
}
