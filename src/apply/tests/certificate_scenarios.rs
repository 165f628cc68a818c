//! The fixes for certificates. The hosts in memory fail any test that puts an expired one back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{
    bench::Moment,
    matrix::survives_everything,
    scenarios::broken,
    world::{API_UNIT, CA},
};
use crate::model::{
    BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, BootstrapToken, CertificateSecret, Kind, MASTER_CONFIG,
    NODE_CONFIG, Namespace, Release, Service, beside,
};

#[test]
fn cluster_certs_expired() {
    let moment = broken(|Moment { world, .. }| {
        let master = world.host("m2");
        master
            .write(MASTER_CONFIG, &format!("{}  certFile: api.crt\n", master.files[MASTER_CONFIG]));
        master.write(&beside(MASTER_CONFIG, "api.crt"), &CA.issue("m2", -1).certificate);
        master.start(API_UNIT);
        master.start("origin-master-controllers");
        let login = CA.kubeconfig(&CA.issue("system:node:n2", -1));
        world.host("n2").write(&beside(NODE_CONFIG, "system:node:n2.kubeconfig"), &login);
        world.host("n2").start("origin-node");
    });
    survives_everything("cluster-certs-expired", None, &moment);
}

#[test]
fn cert_expiry_gate() {
    let moment = broken(|Moment { world, .. }| {
        world.next_release = Some(Release::new(3, 11));
        let login = CA.kubeconfig(&CA.issue("system:node:n2", 100));
        world.host("n2").write(&beside(NODE_CONFIG, "system:node:n2.kubeconfig"), &login);
        world.host("n2").start("origin-node");
    });
    survives_everything("cert-expiry-gate", None, &moment);
}

#[test]
fn node_bootstrap_cert_expired() {
    let moment = broken(|Moment { world, .. }| {
        let node = world.host("n1");
        let setting = "kubeletArguments: {bootstrap-kubeconfig: [bootstrap]}\n";
        node.write(NODE_CONFIG, &format!("{}{setting}", node.files[NODE_CONFIG]));
        node.write(&beside(NODE_CONFIG, "bootstrap"), &CA.kubeconfig(&CA.issue("old", -1)));
        let annotations = json!({ "kubernetes.io/service-account.name": BOOTSTRAP_ACCOUNT });
        let data = json!({ "token": BASE64_STANDARD.encode("planted-secret") });
        world.add(
            &BootstrapToken::named_in(BOOTSTRAP_NAMESPACE, "token"),
            json!({ "metadata": { "annotations": annotations }, "data": data }),
        );
    });
    survives_everything("node-bootstrap-cert-expired", None, &moment);
}

#[test]
fn service_serving_cert_stale() {
    let moment = broken(|Moment { world, .. }| {
        let (namespace, prefix) = ("openshift-web-console", "service.alpha.openshift.io");
        let object = CertificateSecret::named_in(namespace, "tls");
        let secret = |days| {
            let annotations = json!({ format!("{prefix}/originating-service-name"): "web" });
            json!({
                "metadata": { "namespace": namespace, "name": "tls", "annotations": annotations },
                "data": { "tls.crt": BASE64_STANDARD.encode(CA.issue("web", days).certificate) },
            })
        };
        world.add(&Namespace::named(namespace), json!({}));
        world.add(&object, secret(-1));
        world.regenerated.insert(object.path(), secret(99));
        let annotations = json!({ format!("{prefix}/serving-cert-secret-name"): "tls" });
        world.add(
            &Service::named_in(namespace, "web"),
            json!({ "metadata": { "annotations": annotations }, "spec": { "selector": { "a": "b" } } }),
        );
    });
    survives_everything("service-serving-cert-stale", None, &moment);
}
