//! The fixes for certificates. The hosts in memory fail any test that puts an expired one back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{
    bench::{Bench, Fault, Moment},
    etcd::{ETCD_CA, PEER},
    matrix::survives_everything,
    scenarios::broken,
    world::{API_UNIT, CA, MASTERS, World},
};
use crate::{
    engine::PlanOptions,
    formats::pki::{Supplied, testing::TestAuthority},
    model::{
        BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, BootstrapToken, CA_CERTIFICATE, CertificateSecret,
        Kind, MASTER_CONFIG, NODE_CONFIG, Namespace, Release, Replacement, Requested, Service,
        beside,
    },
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

/// Each master runs a member of etcd. Its certificate and its CA end in `days`.
fn with_etcd(days: i32) -> Moment {
    broken(|Moment { world, .. }| {
        let ca = CA.ending_in(days);
        world.host("m1").write("/etc/etcd/ca/ca.crt", &ca);
        for name in MASTERS {
            let (master, peer) = (world.host(name), CA.issue(name, days));
            master.write(ETCD_CA, &ca);
            master.write(PEER, &peer.certificate);
            master.write("/etc/etcd/peer.key", &peer.key);
            // The hosts in memory have one key for every CA.
            master.write(CA_CERTIFICATE, &ca);
            master.install_etcd();
            master.start(API_UNIT);
            master.start("origin-master-controllers");
        }
    })
}

#[test]
fn an_expired_ca_and_etcd() {
    let moment = with_etcd(-1);
    survives_everything("cluster-certs-expired", None, &moment);
    a_new_run_finishes_a_killed_one("cluster-certs-expired", &moment);
}

#[test]
fn cluster_certs_expiring() {
    let moment = broken(|Moment { world, .. }| {
        let login = CA.kubeconfig(&CA.issue("system:node:n2", 9));
        world.host("n2").write(&beside(NODE_CONFIG, "system:node:n2.kubeconfig"), &login);
        world.host("n2").start("origin-node");
    });
    survives_everything("cluster-certs-expiring", None, &moment);
    a_new_run_finishes_a_killed_one("cluster-certs-expiring", &with_etcd(9));
}

fn a_new_run_finishes_a_killed_one(id: &str, broken: &Moment) {
    let ids = format!("{id},service-files-not-loaded");
    let bench = Bench::new().knowing(|other| ids.split(',').any(|it| it == other));
    let apply = || bench.apply(&ids, PlanOptions { new_keys: true, ..PlanOptions::default() });
    bench.go_to(broken, Fault::KeepMoments);
    assert!(apply().is_success());
    let (fixed, kills) = (bench.now().settings(), std::mem::take(&mut bench.state().moments));
    for (number, moment) in kills.iter().enumerate() {
        bench.go_to(moment, Fault::None);
        bench.state().breaks_locks = true;
        bench.state().world.hosts.values_mut().for_each(|host| host.is_starting = false);
        let summary = apply();
        assert!(summary.is_success(), "killed at boundary {number}: {summary:#?}");
        assert_eq!(bench.now().settings(), fixed, "killed at boundary {number}");
        assert!(bench.findings(&ids).is_empty(), "killed at boundary {number}");
    }
}

fn add_router(world: &mut World, ca: &TestAuthority, days: i32) {
    let issued = ca.issue("router", days);
    let pem = format!("{}{}{}", issued.certificate, issued.key, ca.certificate);
    let data = json!({ "tls.crt": BASE64_STANDARD.encode(pem), "tls.key": BASE64_STANDARD.encode(issued.key) });
    world.add(&Namespace::named("default"), json!({}));
    world.add(&CertificateSecret::named_in("default", "router-certs"), json!({ "data": data }));
}

#[test]
fn hosted_cert_expiry() {
    let moment = broken(|Moment { world, .. }| add_router(world, &CA, -1));
    survives_everything("hosted-cert-expiry", None, &moment);
}

#[test]
fn custom_cert_replacement() {
    let public = TestAuthority::named("public", 999);
    let (old, new) = (public.issue("old", 9), public.issue("new", 99));
    let certificates = format!("{}{}", new.certificate, public.certificate);
    let named =
        "  namedCertificates: [{certFile: own.crt, keyFile: own.key, names: [node.example.com]}]\n";
    for target in ["/etc/origin/master/own.crt", "secret/default/router-certs"] {
        let moment = broken(|Moment { world, files }| {
            add_router(world, &public, 9);
            let master = world.host("m2");
            master.write(MASTER_CONFIG, &format!("{}{named}", master.files[MASTER_CONFIG]));
            master.write(&beside(MASTER_CONFIG, "own.crt"), &old.certificate);
            master.write(&beside(MASTER_CONFIG, "own.key"), &old.key);
            master.start(API_UNIT);
            master.start("origin-master-controllers");
            files.extend([
                ("new.crt".into(), certificates.clone()),
                ("new.key".into(), new.key.clone()),
            ]);
            world.requested = Requested::replacement(Replacement {
                target: target.into(),
                certificate_file: "new.crt".into(),
                key_file: "new.key".into(),
                chain: Supplied::vet(&certificates, &new.key, jiff::Timestamp::now())
                    .unwrap()
                    .chain,
            });
        });
        survives_everything("custom-cert-replacement", None, &moment);
    }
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
