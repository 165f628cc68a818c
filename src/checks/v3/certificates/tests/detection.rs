use super::*;
use crate::{
    checks::testing::CATALOG,
    engine::{Selection, assess},
    formats::pki::{
        Claim, DAY,
        testing::{days_from_now, ending_in, signing_request},
    },
    model::{CertificateSecret, Decision, Need, SigningRequest},
    report::certificates::Listing,
};

const EXPIRED: &str = "cluster-certs-expired";
const EXPIRING: &str = "cluster-certs-expiring";
const BOOTSTRAP: &str = "node-bootstrap-cert-expired";

/// The findings of all checks about certificates that have no cause, as `id subject`.
fn causes(case: &Case) -> Vec<String> {
    let all = assess(&CATALOG, &case.facts, &Selection::default());
    let causes = all.findings.iter().filter(|it| it.id.contains("cert") && it.caused_by.is_empty());
    causes.map(|finding| format!("{} {}", finding.id, finding.subject)).collect()
}

#[test]
fn a_healthy_cluster_is_silent_and_its_facts_hold_no_secret() {
    let mut case = Cluster::healthy().case(EXPIRED);
    case.facts.upgrade_to = "3.11".parse().ok();
    assert_eq!(causes(&case), [""; 0]);
    assert_eq!(case.facts.cx().gaps(Need::Certificates), []);
    let facts = serde_json::to_string(&case.facts).unwrap();
    assert!(!["PRIVATE", "LS0t", "planted-secret"].iter().any(|it| facts.contains(it)), "{facts}");
}

#[test]
fn the_list_has_every_place_and_counts_only_what_is_in_use() {
    let mut cluster = Cluster::healthy();
    cluster.master.pair("master/old", &cluster.ca.issue("old", -9));
    cluster.node_ends_in(-3);
    let case = cluster.case(EXPIRED);
    let page = Listing::of(&case.facts, None).page().render(false);
    let page = page.lines().map(|line| line.split_whitespace().join(" ")).collect_vec();
    for line in [
        "1825 master1 /etc/etcd/server.crt etcd member CN=etcd CN=etcd",
        "730 master1 /etc/origin/node/bootstrap.kubeconfig bootstrap CN=system:admin CN=signer",
        "-9 master1 /etc/origin/master/old.crt spare CN=old CN=signer",
        "1825 node1 /etc/origin/node/bootstrap.kubeconfig trusted CA CN=signer CN=signer",
    ] {
        assert!(page.iter().any(|it| it == line), "{line} in {page:#?}");
    }
    let soon = Listing::of(&case.facts, Some(30));
    assert_eq!(
        (soon.json()["certificates"].as_array().unwrap().len(), soon.expired_in_use()),
        (3, 2)
    );
}

#[test]
fn a_file_in_use_that_cannot_be_read_is_not_checked() {
    let mut cluster = Cluster::healthy();
    cluster.master.write("master/junk.crt", "junk");
    assert_eq!(cluster.case(EXPIRED).facts.cx().gaps(Need::Certificates), []);
    cluster.master.write("master/master.server.crt", "junk");
    cluster.master.files.remove("/etc/etcd/server.crt");
    let gaps = cluster.case(EXPIRED).facts.cx().gaps(Need::Certificates);
    assert!(gaps[0].reason.contains("/etc/etcd/server.crt is in use and does not exist"));
    assert!(gaps[1].reason.contains("master.server.crt is malformed") && gaps[1].failed);
}

#[test]
fn an_expired_cluster_is_one_problem() {
    let mut cluster = Cluster::healthy();
    cluster.master_ends_in(-1);
    cluster.node_ends_in(-1);
    let mut case = cluster.case(EXPIRED);
    case.facts.upgrade_to = "3.11".parse().ok();
    set_tokens(&mut case, &[]);
    assert_eq!(causes(&case), [format!("{EXPIRED} master1"), format!("{EXPIRED} node1")]);
}

#[test]
fn a_spare_and_a_retired_ca_may_expire() {
    let mut cluster = Cluster::healthy();
    let retired = TestAuthority::named("retired", -1);
    let bundle = format!("{}{}", cluster.ca.certificate, retired.certificate);
    cluster.master.write("master/ca.crt", &bundle);
    cluster.node.write("node/client-ca.crt", &bundle);
    cluster.node.write("node/old.kubeconfig", &retired.kubeconfig(&retired.issue("old", -1)));
    assert_eq!(causes(&cluster.case(EXPIRED)), [""; 0]);
}

#[test]
fn the_last_month_is_a_warning_unless_the_kubelet_is_not_due_yet() {
    let mut cluster = Cluster::healthy();
    cluster.master_ends_in(31);
    let mut short_lived = ending_in("system:node:node1", 5);
    short_lived.not_before = short_lived.not_after - time::Duration::days(10);
    cluster.node.rotated("client", cluster.ca.certify(short_lived));
    cluster.case(EXPIRING).is_silent();
    cluster.node_ends_in(20);
    assert_eq!(cluster.case(EXPIRING).finds("rotated"), "node1 warning confirmed irreversible");
    cluster.node_ends_in(300);
    cluster.master_ends_in(29);
    assert_eq!(
        cluster.case(EXPIRING).finds("within 30 days"),
        "master1 warning confirmed irreversible"
    );
}

#[test]
fn the_gate_follows_the_target_and_the_inventory() {
    let mut cluster = Cluster::healthy();
    // The installer does not look at this one.
    cluster.node.rotated("server", cluster.ca.issue("system:node:node1", 100));
    cluster.master_ends_in(100);
    let mut case = cluster.case("cert-expiry-gate");
    case.is_silent();
    case.facts.upgrade_to = "3.11".parse().ok();
    assert_eq!(case.finds("under 183 days"), "master1 warning suspected manual");
    case.with_inventory("", "");
    assert_eq!(case.finds("under 183 days"), "master1 warning confirmed disruptive");
    assert!(case.findings()[0].blocks_upgrade);
    case.with_inventory("openshift_certificate_expiry_warning_days=101", "");
    case.finds("under 101 days");
    for setting in ["warning_days=100", "fail_on_warn=false"] {
        case.with_inventory(&format!("openshift_certificate_expiry_{setting}"), "");
        case.is_silent();
    }
}

#[test]
fn the_gate_is_not_narrowed_for_a_certificate_that_is_about_to_end() {
    let mut cluster = Cluster::healthy();
    cluster.master_ends_in(20);
    let mut case = cluster.case("cert-expiry-gate");
    case.facts.upgrade_to = "3.11".parse().ok();
    case.with_inventory("", "");
    assert_eq!(case.finds("under 183 days"), "master1 warning confirmed manual");
    assert!(case.findings()[0].advice.as_ref().unwrap().contains("master1 has under 30 days"));
}

#[test]
fn the_gate_is_not_narrowed_while_the_hosted_certificates_are_unknown() {
    let mut cluster = Cluster::healthy();
    cluster.master_ends_in(100);
    let mut case = cluster.case("cert-expiry-gate");
    case.facts.upgrade_to = "3.11".parse().ok();
    case.with_inventory("", "");
    case.make_unreadable::<CertificateSecret>();
    case.is_hindered_by("without secrets");
}

#[test]
fn a_wrong_clock_is_not_taken_for_expiry() {
    let id = "cert-not-yet-valid";
    for (days, words) in [(-100, "is behind"), (400, "is ahead")] {
        let mut cluster = Cluster::healthy();
        cluster.node.skew = DAY * days;
        assert_eq!(cluster.case(id).finds(words), "node1 critical confirmed manual");
        assert_eq!(causes(&cluster.case(id)), [format!("{id} node1")]);
    }
    let mut cluster = Cluster::healthy();
    cluster.node.skew = DAY / 24;
    cluster.case(id).is_silent();
    let mut early = ending_in("system:node:node1", 300);
    early.not_before = early.not_after - time::Duration::days(299);
    cluster.node.rotated("client", cluster.ca.certify(early));
    cluster.case(id).finds("their signer's clock was ahead");
}

#[test]
fn another_ca_is_told_by_its_key_and_is_fine_while_the_api_accepts_it() {
    let id = "cert-wrong-ca";
    let (mut cluster, namesake) = (Cluster::healthy(), TestAuthority::named("signer", 99));
    cluster.node.rotated("client", namesake.issue("system:node:node1", 300));
    assert_eq!(cluster.case(id).finds("does not trust"), "node1 critical confirmed manual");
    let both = format!("{}{}", cluster.ca.certificate, namesake.certificate);
    cluster.master.write("master/ca.crt", &both);
    cluster.case(id).is_silent();

    let mut cluster = Cluster::healthy();
    let login = cluster.ca.issue("system:node:node1", 300);
    cluster.node.write("node/node.kubeconfig", &namesake.kubeconfig(&login));
    assert!(cluster.case(id).findings()[0].evidence[0].text.contains("trusts none"));

    let mut cluster = Cluster::healthy();
    cluster.master.pair("master/aggregator", &cluster.ca.issue("aggregator", 300));
    assert_eq!(cluster.case(id).finds(""), "master1 critical confirmed manual");
}

#[test]
fn a_key_that_does_not_fit_differs_from_one_that_cannot_be_compared() {
    let id = "cert-key-mismatch";
    let encrypted =
        "-----BEGIN ENCRYPTED PRIVATE KEY-----\nAAAA\n-----END ENCRYPTED PRIVATE KEY-----\n";
    for name in ["master/master.server.key", "master/front-proxy-ca.key"] {
        let mut cluster = Cluster::healthy();
        cluster.master.write("master/aggregator.key", encrypted);
        cluster.case(id).is_silent();
        cluster.master.write(name, &cluster.ca.issue("other", 1).key);
        assert_eq!(cluster.case(id).finds("not its own"), "master1 critical confirmed manual");
    }
}

#[test]
fn a_named_certificate_must_leave_internal_names_alone_or_be_trusted() {
    let id = "named-cert-on-internal-name";
    let (mut cluster, public) = (Cluster::healthy(), TestAuthority::named("public", 999));
    for name in ["console.example.com", "*.apps.example.com", "*.com"] {
        cluster.add_named(name, &public.issue(name, 90));
        assert_eq!(causes(&cluster.case(id)), [""; 0]);
    }
    for name in ["API.example.com", "*.example.com"] {
        cluster.add_named(name, &public.issue(name, 90));
        assert_eq!(cluster.case(id).finds("internal name"), "master1 critical confirmed manual");
    }
    let bundle = format!("{}{}", public.certificate, cluster.ca.certificate);
    cluster.master.write("master/ca-bundle.crt", &bundle);
    cluster.case(id).is_silent();
}

#[test]
fn the_inventory_shows_a_named_certificate_before_it_is_installed() {
    let mut case = Cluster::healthy().case("named-cert-on-internal-name");
    let inventory = |entry: &str| {
        format!(
            "openshift_master_cluster_hostname=api.example.com\n\
             openshift_master_named_certificates=[{{'certfile': 'a.crt', {entry}}}]"
        )
    };
    case.with_inventory(&inventory("'names': ['*.example.com']"), "");
    assert_eq!(case.finds(""), "openshift_master_named_certificates critical suspected manual");
    for entry in ["'names': ['www.example.com']", "'names': ['*.example.com'], 'cafile': 'c'", ""] {
        case.with_inventory(&inventory(entry), "");
        case.is_silent();
    }
}

#[test]
fn an_expired_certificate_is_the_bootstrap_logins_fault_only_if_that_is_dead() {
    let mut cluster = Cluster::healthy();
    cluster.node_ends_in(-1);
    let mut case = cluster.case(BOOTSTRAP);
    assert_eq!(causes(&case), [format!("{EXPIRED} node1")]);
    set_tokens(&mut case, &["later"]);
    assert_eq!(causes(&case), [format!("{BOOTSTRAP} node1")]);
    assert_eq!(
        case.finds("revoked, so its kubelet cannot"),
        "node1 critical confirmed irreversible"
    );
}

#[test]
fn a_dead_bootstrap_login_that_is_not_needed_yet_is_a_warning() {
    let other = TestAuthority::named("other", 99);
    let mut cluster = Cluster::healthy();
    let logins = [
        (cluster.ca.issue("system:admin", -1), "has expired"),
        (other.issue("system:admin", 99), "is from another CA"),
    ];
    for (login, words) in logins {
        cluster.master.write("node/bootstrap.kubeconfig", &cluster.ca.kubeconfig(&login));
        assert_eq!(cluster.case(BOOTSTRAP).finds(words), "master1 warning confirmed safe");
        assert_eq!(causes(&cluster.case(BOOTSTRAP)).len(), 1);
    }
}

#[test]
fn a_certificate_that_expired_while_its_request_was_pending_is_left_to_that_check() {
    let mut cluster = Cluster::healthy();
    cluster.node_ends_in(-1);
    let mut case = cluster.case(EXPIRED);
    let pem = signing_request("system:node:node1", |_| {});
    let request = |requestor: &str| SigningRequest {
        name: "csr-1".into(),
        api_version: String::new(),
        created_at: days_from_now(-1),
        requestor: requestor.into(),
        signer: None,
        usages: vec!["client auth".into()],
        claim: Ok(Claim::parse(pem.as_bytes()).unwrap()),
        decision: Decision::Pending,
    };
    case.add(&SigningRequest::named("csr-1"), request("someone"));
    case.finds("its kubelet");
    case.add(&SigningRequest::named("csr-1"), request("system:node:node1"));
    case.is_silent();
}
