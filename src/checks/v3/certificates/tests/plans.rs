use super::*;
use crate::{
    checks::testing::known,
    formats::pki::{DAY, testing::ending_in},
    model::{Host, Requested, Role, SigningRequest, SourceState},
    plan::{Action, Restart, Service},
};

const ID: &str = "cluster-certs-expired";

fn expired() -> Cluster {
    let mut cluster = Cluster::healthy();
    cluster.master_ends_in(-1);
    cluster.node_ends_in(-1);
    cluster
}

pub(super) fn short_steps(case: &Case) -> Vec<String> {
    let shorten =
        |step: &String| step.replace("/etc/origin/", "").replace(" days, signed with", "");
    case.steps().iter().map(shorten).collect()
}

#[track_caller]
fn declines(cluster: &Cluster, subjects: &[&str], words: &str) {
    let plan = cluster.case(ID).plan();
    assert_eq!(plan.declined.iter().map(|(subject, _)| subject).collect_vec(), subjects);
    assert!(plan.declined.iter().all(|(_, why)| why.contains(words)), "{:?}", plan.declined);
    assert!(plan.tasks().all(|task| !subjects.contains(&task.subject.as_str())));
}

#[test]
fn a_static_pod_master_gets_its_kubelet_back_first_and_needs_no_api() {
    let mut case = expired().case(ID);
    case.master_config().runs_as_static_pod = true;
    known(&mut case.host("master1").units).retain(|unit, _| !unit.contains("master"));
    case.facts.sources.api = SourceState::Failed("down".into());
    assert_eq!(
        short_steps(&case),
        [
            "master1: renew master/master.server.crt for up to 730 master1:master/ca.crt",
            "master1: renew master/aggregator.crt for up to 730 master1:master/front-proxy-ca.crt",
            "master1: renew /root/.kube/config for up to 730 master1:master/ca.crt",
            "master1: renew master/admin.crt for up to 730 master1:master/ca.crt",
            "master1: renew master/admin.kubeconfig for up to 730 master1:master/ca.crt",
            "master1: renew node/certificates/kubelet-client-current.pem for up to 365 master1:master/ca.crt",
            "master1: renew node/bootstrap.kubeconfig for up to 730 master1:master/ca.crt",
            "master1: restart origin-node",
            "master1: restart the api static pod",
            "master1: wait until its API reports healthy",
            "master1: restart the controllers static pod",
            "master1: wait until the controllers have a working leader",
            "master1: wait until master1 reports Ready again",
            "node1: renew node/certificates/kubelet-client-current.pem for up to 365 master1:master/ca.crt",
            "node1: renew node/certificates/kubelet-server-current.pem for up to 365 master1:master/ca.crt",
            "node1: restart origin-node",
            "node1: wait until node1 reports Ready again",
        ]
    );
    let plan = case.plan();
    assert_eq!((plan.obstacles, plan.spare_login.as_deref()), (Vec::new(), Some("master1")));
    case.facts.sources.api = SourceState::LeftOut("left out by --no-api".into());
    case.is_hindered_by("proven without api");
}

#[test]
fn a_master_that_still_serves_goes_last_and_spares_its_healthy_peers() {
    let mut cluster = Cluster::healthy();
    let healthy = cluster.case(ID).host("master1").clone();
    cluster.master.pair("master/aggregator", &cluster.front_proxy.issue("aggregator", -1));
    let mut case = cluster.case(ID);
    cluster.master_ends_in(-1);
    let down = cluster.case(ID).host("master1").clone();
    let more = [("master2", down), ("master3", healthy)];
    case.facts.hosts_mut().extend(more.map(|(name, host)| Host { name: name.into(), ..host }));
    let plan = case.plan();
    let restarts = plan.steps().filter_map(|step| match &step.action {
        Action::Restart(Restart { host, service: Service::Api { peers, .. } }) => {
            Some(format!("{host} spares [{}]", peers.iter().map(|peer| &peer.host).join(" ")))
        }
        _ => None,
    });
    assert_eq!(restarts.collect_vec(), ["master2 spares []", "master1 spares [master3]"]);
}

#[test]
fn an_intermediate_ca_and_one_with_no_key_are_left_to_their_owner() {
    let mut cluster = expired();
    let mut intermediate = ending_in("signer", -1);
    intermediate.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let Issued { certificate, key } = TestAuthority::named("corporate", 999).certify(intermediate);
    cluster.ca = TestAuthority { key: KeyPair::from_pem(&key).unwrap(), certificate };
    cluster.master.signer("master/ca", &cluster.ca);
    cluster.node.write("node/client-ca.crt", &cluster.ca.certificate);
    cluster.master_ends_in(-1);
    cluster.node_ends_in(-1);
    declines(&cluster, &["master1", "node1"], "have CN=corporate sign it again");

    let mut cluster = expired();
    cluster.master.files.remove("/etc/origin/master/ca.key");
    declines(&cluster, &["master1", "node1"], "has the key of CN=signer");
}

#[test]
fn a_request_renews_what_can_gain_and_extends_a_ca_that_would_cut_it_short() {
    let mut cluster = Cluster::healthy();
    cluster.master.write("master/front-proxy-ca.crt", &cluster.front_proxy.ending_in(400));
    let steps = |within, new_keys| {
        let mut case = cluster.case("cluster-certs-expiring");
        case.facts.requested = Requested::renewal(case.facts.cx(), within, new_keys);
        case.options.new_keys = new_keys;
        short_steps(&case).join("\n")
    };
    let all = steps(None, false);
    assert!(all.contains("master1: renew master/master.server.crt for up to 731"), "{all}");
    assert_eq!(all.matches("extend the CA").count(), 1);
    // etcd's leaves end with their CA.
    assert!(
        all.contains("extend the CA in master/front-proxy-ca.crt") && !all.contains("/etc/etcd")
    );
    assert!(steps(None, true).contains("renew /etc/etcd/server.crt with a new key"));
    let soon = steps(Some(301), false);
    assert!(
        soon.contains("kubelet-client-current.pem") && !soon.contains("master.server"),
        "{soon}"
    );
}

#[test]
fn a_named_certificate_is_left_to_its_owner() {
    let mut cluster = expired();
    cluster.add_named("www.example.com", &cluster.ca.issue("www", -1));
    let case = cluster.case(ID);
    assert_eq!(case.findings()[2].subject, "/etc/origin/master/named/public.crt");
    assert_eq!(case.plan().subjects.iter().collect_vec(), ["master1", "node1"]);
    assert!(!case.steps().concat().contains("named"));
}

#[test]
fn what_a_renewal_would_not_fix_or_must_not_sign_is_declined() {
    let mut cluster = expired();
    cluster.node.rotated("server", cluster.ca.issue("system:admin", -1));
    declines(&cluster, &["node1"], "it is not this node's own");
    cluster.node.rotated("server", TestAuthority::named("stranger", 9).issue("node1", -1));
    declines(&cluster, &["node1"], "no host that was read has the key of CN=stranger");

    let mut cluster = expired();
    cluster.master.write("master/aggregator.key", &cluster.ca.issue("other", 1).key);
    declines(&cluster, &["master1"], "its key does not fit");

    let mut cluster = expired();
    cluster.master.skew = DAY;
    declines(&cluster, &["master1", "node1"], "clocks of master1");
    (cluster.master.skew, cluster.node.skew) = (SignedDuration::ZERO, DAY);
    declines(&cluster, &["node1"], "clocks of node1");
}

#[test]
fn a_locked_out_node_gets_a_token_and_its_two_approvals() {
    let mut case = locked_out();
    assert_eq!(
        short_steps(&case),
        [
            "node1: write node/bootstrap.kubeconfig with the token of secret/openshift-infra/later",
            "node1: restart origin-node",
            "node1: verify and approve the next client request of node1",
            "node1: verify and approve the next serving request of node1, if it makes one",
            "node1: wait until node1 reports Ready again",
        ]
    );
    set_tokens(&mut case, &[]);
    assert_eq!(case.finds("revoked"), "node1 critical confirmed manual");
}

#[test]
fn a_renewal_needs_the_certificates_of_every_master_and_etcd_host() {
    let mut case = expired().case(ID);
    case.facts.hosts_mut().push(Host {
        name: "etcd1".into(),
        roles: [Role::Etcd].into(),
        ..Host::default()
    });
    case.make_unreachable("etcd1");
    case.is_hindered_by("--waive etcd1");
    case.options.waived.insert("etcd1".into());
    assert_eq!(case.plan().obstacles, [""; 0]);

    let mut cluster = expired();
    cluster.master.write("/etc/etcd/server.crt", "junk");
    cluster.case(ID).is_hindered_by("server.crt is malformed");
}

#[test]
fn a_host_whose_services_are_unknown_is_not_renewed() {
    let mut case = expired().case(ID);
    case.host("node1").units = Fact::Unknown("systemctl failed".into());
    assert!(case.plan().declined[0].1.contains("systemctl failed"));
}

fn locked_out() -> Case {
    let mut cluster = Cluster::healthy();
    cluster.node_ends_in(-1);
    let mut case = cluster.case("node-bootstrap-cert-expired");
    set_tokens(&mut case, &["later"]);
    case
}

#[test]
fn a_token_goes_only_to_a_node_that_is_known_to_trust_the_masters_ca() {
    let mut case = locked_out();
    case.host("node1").credential = Fact::Unknown("its certificate is missing".into());
    assert!(case.finds("revoked").ends_with("irreversible"));
    known(&mut case.host("node1").certificates)
        .held
        .retain(|it| !it.path.ends_with("client-ca.crt"));
    assert!(case.plan().declined[0].1.contains("does not trust the masters' CA"));

    let mut case = locked_out();
    case.make_unreachable("master1");
    assert!(case.plan().declined[0].1.contains("the cluster's CA is not known"));
}

#[test]
fn no_request_is_approved_while_the_earlier_ones_are_unknown() {
    let mut case = locked_out();
    case.make_unreadable::<SigningRequest>();
    case.is_hindered_by("without signing requests");
}

#[test]
fn what_a_replaced_ca_has_signed_is_renewed_with_the_key_that_the_installer_kept() {
    let mut cluster = expired();
    cluster.master.signer("master/legacy-ca/a-ca", &cluster.ca);
    cluster.master.signer("master/ca", &TestAuthority::named("later", 999));
    let steps = short_steps(&cluster.case(ID));
    assert!(
        steps[0].ends_with("master.server.crt for up to 730 master1:master/legacy-ca/a-ca.crt"),
        "{steps:#?}"
    );
}
