//! What it takes to get GO: a must-gather with the commands that it asks for, and the alerts of a route.

use std::{
    net::TcpListener,
    process::{Child, Command, Stdio},
};

use itertools::Itertools;
use serde_json::json;

use crate::{common::eventually, harness::Lab, live::reader_token};

#[test]
#[ignore = "needs the lab"]
fn a_must_gather_and_the_commands_that_it_asks_for_reach_go() {
    let lab = Lab::up(&[]);
    lab.run("scan --upgrade-to latest --require-go").exits(0).says("GO, to 4.16.2");
    lab.script("must-gather", &["gather"]).exits(0);
    let scan =
        |more: &str| lab.run(&format!("scan -o json --upgrade-to 4.16 --from gather {more}"));
    let upgrade = scan("").exits(0).json()["upgrade"].take();
    assert_eq!(upgrade["verdict"], "unknown");
    assert_ne!(scan("--require-go").code, Some(0));

    let questions = upgrade["questions"].as_array().unwrap().iter();
    let commands = questions.flat_map(|it| it["commands"].as_array().unwrap()).unique();
    let script = commands.map(|it| it.as_str().unwrap()).join("\n");
    let save = || lab.shell(&format!("set -e\n{script}\nmkdir -p more\nmv ./*.json more")).exits(0);
    save();
    assert_eq!(scan("--from more --require-go").exits(0).json()["upgrade"]["verdict"], "go");

    lab.script("break", &["strict-budget"]).exits(0);
    eventually("the budget is counted", || {
        lab.kubectl("get pdb -A -o yaml").contains("InsufficientPods")
    });
    save();
    scan("--from more").exits(1).says("pdb-blocks-drain").says("no-go");
}

/// A TLS server on loopback that serves the files of the lab's folder.
struct Route(Child);

impl Drop for Route {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "needs the lab"]
fn alerts_are_read_through_the_route_with_a_token() {
    let lab = Lab::up(&[]);
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut server = Command::new("openssl");
    server.args([
        "s_server",
        "-WWW",
        "-cert",
        "lab/api.crt",
        "-key",
        "lab/api.key",
        "-accept",
        &address,
    ]);
    server.current_dir(lab.home.path("")).stdin(Stdio::null()).stdout(Stdio::null());
    let route = Route(server.spawn().unwrap());
    let serve = |alerts| {
        let answer = json!({ "status": "success", "data": { "alerts": alerts } });
        lab.home.write("api/v1/alerts", answer.to_string());
    };
    let authority = json!(lab.home.read("lab/ca.crt"));
    lab.merge(&format!(
        "---
{{apiVersion: v1, kind: Namespace, metadata: {{name: openshift-monitoring}}}}
---
apiVersion: route.openshift.io/v1
kind: Route
metadata: {{name: thanos-querier, namespace: openshift-monitoring}}
status: {{ingress: [{{host: '{address}'}}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: default-ingress-cert, namespace: openshift-config-managed}}
data: {{ca-bundle.crt: {authority}}}"
    ));
    serve(json!([]));
    let token = reader_token(&lab);
    let scan =
        |more: &str| lab.run(&format!("scan -vv --upgrade-to 4.16 {more}")).never_says(&token);
    scan("--kubeconfig reader --require-go").exits(0);
    scan("").says("UNKNOWN").says("log in with `oc login`");

    serve(
        json!([{ "labels": { "alertname": "KubeAPIDown", "severity": "critical" }, "state": "firing" }]),
    );
    scan("--kubeconfig reader").exits(1).says("NO-GO").says("KubeAPIDown");
    drop(route);
    scan("--kubeconfig reader").exits(3).says("UNKNOWN").says("cannot read the route");
    scan("--kubeconfig reader --no-alerts").exits(0).says("UNKNOWN");
}
