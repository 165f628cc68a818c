use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::*;
use crate::{
    checks::testing::pod_on,
    formats::pki::{Profile, testing::days_from_now},
    model::{CertificateSecret, Pod, PodState, Replacement, Requested, Service, parse_labels},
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
    case.add(&Pod::named_in(namespace, "web-1"), Pod { created_at: Timestamp::now(), ..pod });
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

fn installed(namespace: &str, name: &str, data: &[(&str, &str)]) -> Value {
    let data =
        data.iter().map(|(key, pem)| ((*key).to_owned(), json!(BASE64_STANDARD.encode(pem))));
    json!({ "metadata": { "namespace": namespace, "name": name }, "data": Value::from_iter(data) })
}

#[test]
fn calicos_and_the_catalogs_secrets_are_renewed_with_their_cas() {
    let (mut cluster, id) = (Cluster::healthy(), "hosted-cert-expiry");
    let calico = |days, ca: &str| {
        let leaf = cluster.etcd.issue("master1", days).certificate;
        let secret = installed(
            "kube-system",
            "calico-etcd-secrets",
            &[("etcd-cert", &leaf), ("etcd-ca", ca)],
        );
        with_secret(&cluster, id, secret)
    };
    calico(99, &cluster.etcd.certificate).is_silent();
    assert!(calico(-1, &cluster.etcd.certificate).steps()[0].contains("renew data.etcd-cert of"));
    let old_ca = calico(99, &cluster.etcd.ending_in(-1));
    assert!(old_ca.finds("its CA has expired").ends_with("critical confirmed irreversible"));
    assert!(old_ca.steps()[0].contains("update the CA in data.etcd-ca of"));

    let catalog = TestAuthority::named("catalog", -1);
    cluster.master.signer("service-catalog/ca", &catalog);
    let pem = catalog.issue("apiserver", -1).certificate + &catalog.certificate;
    let secret = installed("kube-service-catalog", "apiserver-ssl", &[("tls.crt", &pem)]);
    let steps = with_secret(&cluster, id, secret).steps();
    let wanted = [
        "extend the CA",
        "CA in spec.caBundle of apiservice/",
        "CA in data.tls.crt",
        "renew data.tls.crt",
    ];
    assert!(steps.iter().zip_eq(wanted).all(|(step, words)| step.contains(words)), "{steps:#?}");
}

#[test]
fn the_routers_metrics_secret_counts_and_no_other_in_default() {
    let cluster = Cluster::healthy();
    let mut expired = secret("default", &cluster.service_signer, -1);
    with_secret(&cluster, STALE, expired.clone()).is_silent();
    expired["metadata"]["name"] = json!("router-metrics-tls");
    assert!(with_secret(&cluster, STALE, expired).finds("has expired").ends_with("disruptive"));
}

#[test]
fn a_pod_that_is_older_than_its_certificate_is_restarted_and_the_secret_stays() {
    let cluster = Cluster::healthy();
    let mut case = with_secret(&cluster, STALE, secret(CONSOLE, &cluster.service_signer, 360));
    let started = |case: &mut Case, days| {
        let (pod, since) =
            (case.object::<Pod>(&Pod::named_in(CONSOLE, "web-1")), days_from_now(days));
        (pod.created_at, pod.state) =
            (days_from_now(-99), PodState::Running { since, ready: true });
    };
    started(&mut case, -4);
    case.is_silent();
    started(&mut case, -6);
    assert!(case.finds("old certificate").ends_with("warning confirmed disruptive"));
    assert!(case.steps()[0].ends_with("restart pod/openshift-web-console/web-1"));
}

#[test]
fn a_supplied_certificate_must_have_the_names_and_the_trust_of_the_old_one() {
    let public = TestAuthority::named("public", 999);
    let declined = |listed: &str, supplied: &str| {
        let mut cluster = Cluster::healthy();
        cluster.add_named(listed, &public.issue("old", 9));
        let mut case = cluster.case("custom-cert-replacement");
        case.is_silent();
        let leaf = Profile {
            names: vec![supplied.into()],
            issuer: "CN=public".into(),
            ..Profile::default()
        };
        case.facts.requested = Requested::replacement(Replacement {
            target: "/etc/origin/master/named/public.crt".into(),
            certificate_file: "new.crt".into(),
            key_file: "new.key".into(),
            chain: vec![leaf],
        });
        case.plan().declined.pop().map(|(_, reason)| reason).unwrap_or_default()
    };
    assert_eq!(declined("www.example.com", "*.example.com"), "");
    assert!(declined("www.example.com", "example.com").contains("is not for www.example.com"));
    assert!(declined("api.example.com", "api.example.com").contains("would not trust"));
}
