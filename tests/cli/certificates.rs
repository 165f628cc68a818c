//! `certs`, and the log lines about certificates.

use serde_json::json;

use crate::common::Sandbox;

fn snapshot(not_after: &str) -> String {
    let certificate =
        json!({ "subject": "CN=a\u{1b}[2J", "issuer": "CN=ca", "not_after": not_after });
    let held = [json!({ "path": "/a.crt", "duty": "api_serving", "certificate": certificate })];
    let host = json!({
        "name": "m1", "roles": ["master"], "state": { "read": "m1" },
        "certificates": { "known": { "clock": "2020-01-01T00:00:00Z", "held": held } },
    });
    let sources = json!({ "hosts": { "read": "1 of 1 read" } });
    let facts =
        json!({ "collected_at": "2020-01-01T00:00:00Z", "sources": sources, "hosts": [host] });
    json!({ "ocp_fix_snapshot": 1, "facts": facts }).to_string()
}

#[test]
fn a_snapshot_is_listed_as_of_its_own_day() {
    let sandbox = Sandbox::new();
    sandbox.write("valid", snapshot("2020-01-11T00:00:00Z"));
    sandbox.write("expired", snapshot("2019-12-31T23:59:59Z"));
    let text = sandbox.run("certs --from valid").exits(0).never_says("\u{1b}");
    text.says("10 m1 /a.crt API serving CN=a").says("Not listed: api: not collected");
    sandbox.run("certs --from valid --within 10").exits(0).says("0 certificates");
    let report = sandbox.run("certs --from expired -o json").exits(1).json();
    let row = &report["certificates"][0];
    assert_eq!(json!([report["schema"], row["days_left"], row["in_use"]]), json!([1, -1, true]));
    sandbox.run("certs --from nowhere").exits(2);
}

#[test]
fn each_message_gets_its_class_and_its_look_alike_none() {
    let expired = "x509: certificate has expired or is not yet valid";
    let unknown = "x509: certificate signed by unknown authority";
    let handshake = |from| {
        format!(
            "logs.go:41] http: TLS handshake error from {from}:4321: remote error: tls: bad certificate"
        )
    };
    for (message, id) in [
        (format!("Unable to authenticate the request: {expired}"), "cluster-certs-expired"),
        (format!("Get https://registry.test/v2/: {expired}"), ""),
        ("Cluster certificates found to be expired or within 183 days".into(), "cert-expiry-gate"),
        ("tls: private key does not match public key".into(), "cert-key-mismatch"),
        (
            format!("Get https://api.test:8443/api/v1/nodes: {unknown}"),
            "named-cert-on-internal-name",
        ),
        (format!("Get https://registry.test/v2/: {unknown}"), ""),
        (
            "cannot create certificate signing request: Unauthorized".into(),
            "node-bootstrap-cert-expired",
        ),
        ("Part of the existing bootstrap client certificate is expired".into(), ""),
        (handshake("10.129.0.1"), "service-serving-cert-stale"),
        (handshake("192.0.2.7"), ""),
    ] {
        let line = format!("Dec 01 17:08:42 n1.test origin-node[5]: {message}\n");
        let findings =
            Sandbox::new().write("a.log", line).run("scan -o json --log a.log").findings();
        let ids = findings.iter().filter_map(|finding| finding.split(' ').next());
        assert_eq!(ids.filter(|id| id.contains("cert")).collect::<String>(), id, "{message}");
    }
}
