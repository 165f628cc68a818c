use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::*;
use crate::{
    checks::testing::pod_on,
    model::{CertificateSecret, Pod, Service, parse_labels},
};

const STALE: &str = "service-serving-cert-stale";
const CONSOLE: &str = "openshift-web-console";

fn secret(namespace: &str, signer: &TestAuthority, days: i32) -> Value {
    let Issued { certificate, key } = signer.issue("web", days);
    let [chain, key] =
        [certificate + &signer.certificate, key].map(|it| BASE64_STANDARD.encode(it));
    let annotations = json!({ "service.alpha.openshift.io/originating-service-name": "web" });
    json!({
        "metadata": { "namespace": namespace, "name": "tls", "annotations": annotations },
        "data": { "tls.crt": chain, "tls.key": key },
    })
}

/// With a service that asks for the secret, and that service's pod.
fn with_secret(cluster: &Cluster, id: &'static str, secret: Value) -> Case {
    let mut case = cluster.case(id);
    let [namespace, name] =
        ["namespace", "name"].map(|key| secret["metadata"][key].as_str().unwrap());
    let object = CertificateSecret::named_in(namespace, name);
    let raw = serde_json::from_value(secret.clone()).unwrap();
    if let Some(trimmed) = CertificateSecret::trim(object.clone(), raw) {
        case.add(&object, trimmed);
    }
    let labels = parse_labels("app=web");
    let service = Service {
        namespace: namespace.into(),
        selector: labels.clone(),
        serving_secret: Some(name.into()),
        ..Service::default()
    };
    case.add(&Service::named_in(namespace, "web"), service);
    let pod =
        Pod { name: "web-1".into(), labels, owner: Some("ReplicaSet".into()), ..pod_on("master1") };
    case.add(&Pod::named_in(namespace, "web-1"), pod);
    case
}

#[test]
fn a_generated_secret_is_stale_if_it_has_expired_or_its_signer_was_replaced() {
    let (cluster, earlier) = (Cluster::healthy(), TestAuthority::named("service-signer", 99));
    let case = |signer, days| with_secret(&cluster, STALE, secret(CONSOLE, signer, days));
    case(&cluster.service_signer, 1).is_silent();
    case(&cluster.service_signer, -1).finds("has expired");
    let stale = case(&earlier, 99);
    let subject = format!("secret/{CONSOLE}/tls");
    assert_eq!(stale.finds("earlier"), format!("{subject} warning confirmed disruptive"));
    let steps = stale.plan().steps().map(ToString::to_string).collect_vec();
    assert!(steps[0].starts_with(&format!("delete {subject}, keeping a copy")), "{steps:?}");
    assert_eq!(steps[2], format!("restart pod/{CONSOLE}/web-1"));
    assert!(!serde_json::to_string(&stale.facts).unwrap().contains("LS0t"));
}

#[test]
fn only_the_platforms_generated_secrets_count_and_only_stateless_pods_are_restarted() {
    let (mut cluster, other) = (Cluster::healthy(), TestAuthority::named("other", 99));
    let mut own = secret(CONSOLE, &other, -1);
    own["metadata"]["annotations"] = json!({});
    with_secret(&cluster, STALE, own).is_silent();
    with_secret(&cluster, STALE, secret("shop", &other, -1)).is_silent();
    let logging = with_secret(&cluster, STALE, secret("openshift-logging", &other, -1));
    assert!(logging.finds("").ends_with("manual"));

    cluster.master.write("master/service-signer.crt", &TestAuthority::named("a", -1).certificate);
    assert!(
        with_secret(&cluster, STALE, secret(CONSOLE, &other, -1)).finds("").ends_with("manual")
    );
}

#[test]
fn the_routers_certificate_is_judged_by_its_dates_and_not_its_issuer() {
    let (cluster, public) = (Cluster::healthy(), TestAuthority::named("public", 999));
    let router = |id, days| {
        let mut secret = secret("default", &public, days);
        secret["metadata"] = json!({ "namespace": "default", "name": "router-certs" });
        with_secret(&cluster, id, secret)
    };
    let (id, subject) = ("hosted-cert-expiry", "secret/default/router-certs");
    router(id, 60).is_silent();
    router(STALE, -1).is_silent();
    assert_eq!(router(id, 9).finds("within"), format!("{subject} warning confirmed manual"));
    assert_eq!(router(id, -1).finds("has expired"), format!("{subject} critical confirmed manual"));
    let mut gate = router("cert-expiry-gate", 60);
    gate.facts.upgrade_to = "3.11".parse().ok();
    assert!(gate.finds("183").starts_with(subject));
}

#[test]
fn a_secret_is_not_deleted_while_its_signer_or_its_pods_are_unknown() {
    let cluster = Cluster::healthy();
    let expired = || with_secret(&cluster, STALE, secret(CONSOLE, &cluster.service_signer, -1));
    let mut case = expired();
    case.host("master1").certificates = Fact::NotCollected;
    assert!(case.plan().declined[0].1.contains("No master's service signer was read"));

    let mut case = expired();
    case.make_unreadable::<Pod>();
    assert!(case.finds("has expired").ends_with("manual"));
    case.is_hindered_by("forbidden");
}
