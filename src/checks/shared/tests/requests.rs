use jiff::SignedDuration;

use crate::{
    checks::testing::{Case, minutes_ago},
    formats::pki::Claim,
    model::{Decision, Purpose, Service, SigningRequest},
};

const BOOTSTRAPPER: &str = "system:serviceaccount:openshift-infra:node-bootstrapper";

fn request(name: &str, purpose: Purpose) -> SigningRequest {
    let (requestor, names): (_, &[_]) = match purpose {
        Purpose::Client => (BOOTSTRAPPER, &[]),
        Purpose::Serving => {
            ("system:node:node1", &["node1", "192.0.2.21", "172.17.0.1", "fe80::1"])
        }
    };
    SigningRequest {
        name: name.into(),
        api_version: "certificates.k8s.io/v1beta1".into(),
        created_at: minutes_ago(30),
        requestor: requestor.into(),
        signer: None,
        usages: ["digital signature", "key encipherment", purpose.usage()].map(Into::into).into(),
        claim: Ok(Claim {
            common_names: vec!["system:node:node1".into()],
            groups: vec!["system:nodes".into()],
            names: names.iter().map(ToString::to_string).collect(),
        }),
        decision: Decision::Pending,
    }
}

/// node1 has been silent for an hour.
fn with(requests: impl IntoIterator<Item = SigningRequest>) -> Case {
    let mut case = Case::healthy("node-csr-pending", "3.11");
    case.node("node2").addresses = vec!["10.0.0.22".into()];
    let node = case.node("node1");
    node.addresses = vec!["192.0.2.21".into()];
    (node.ready, node.silent, node.heartbeat) = (false, true, Some(minutes_ago(60)));
    case.add(
        &Service::of_the_api(),
        Service { cluster_ip: Some("172.30.0.1".into()), ..Service::default() },
    );
    for (mut request, order) in requests.into_iter().filter(SigningRequest::concerns_nodes).zip(0..)
    {
        request.created_at -= SignedDuration::from_millis(9 - order);
        case.add(&request.object(), request);
    }
    case
}

fn claim(request: &mut SigningRequest) -> &mut Claim {
    request.claim.as_mut().unwrap()
}

#[test]
fn the_newest_client_request_comes_first_and_a_serving_one_is_awaited() {
    let fresh = SigningRequest { created_at: minutes_ago(0), ..request("new", Purpose::Client) };
    let case = with([request("old", Purpose::Client), fresh]);
    assert_eq!(
        case.finds("waits for its client certificate"),
        "node1 critical confirmed irreversible"
    );
    assert_eq!(
        case.steps(),
        [
            "node1: approve new, the client request of node1",
            "node1: verify and approve the next serving request of node1, if it makes one",
            "node1: wait until node1 reports Ready again",
        ]
    );
}

#[test]
fn a_serving_request_of_3_x_may_list_the_bridges_and_one_of_4_may_not() {
    let mut serving = request("s", Purpose::Serving);
    assert_eq!(with([serving.clone()]).steps(), ["node1: approve s, the serving request of node1"]);
    serving.signer = Some("kubernetes.io/kubelet-serving".into());
    with([serving.clone()]).finds("a name that the node is not known by");
    claim(&mut serving).names.truncate(2);
    with([serving]).finds("waits for its serving certificate");
}

#[test]
fn a_forged_request_is_reported_and_never_planned() {
    type Forgery = (Purpose, fn(&mut SigningRequest), &'static str);
    let forgeries: [Forgery; 13] = [
        (Purpose::Client, |it| claim(it).groups.push("system:masters".into()), "its subject"),
        (Purpose::Client, |it| claim(it).common_names = vec!["system:admin".into()], "not a node"),
        (Purpose::Client, |it| claim(it).common_names.insert(0, "admin".into()), "its subject"),
        (Purpose::Client, |it| it.requestor = "system:node:node2".into(), "its requestor"),
        (Purpose::Client, |it| it.requestor = "system:admin".into(), "its requestor"),
        (Purpose::Client, |it| it.usages.push("server auth".into()), "its usages"),
        (Purpose::Client, |it| claim(it).names.push("node1".into()), "host names in a client"),
        (Purpose::Client, |it| it.claim = Err("it is not PEM".into()), "not PEM"),
        (Purpose::Serving, |it| it.requestor = BOOTSTRAPPER.into(), "its requestor"),
        (Purpose::Serving, |it| claim(it).names.push("10.0.0.22".into()), "another node"),
        (Purpose::Serving, |it| claim(it).names.push("172.30.0.1".into()), "of a service"),
        (
            Purpose::Serving,
            |it| claim(it).names.push("kubernetes.default.svc".into()),
            "of a service",
        ),
        (Purpose::Serving, |it| claim(it).names.push("api.example.com".into()), "not known by"),
    ];
    for (purpose, forge, words) in forgeries {
        let mut forged = request("x", purpose);
        forge(&mut forged);
        let case = with([forged]);
        assert_eq!(case.finds(words), "certificatesigningrequest/x warning confirmed manual");
        assert!(case.steps().is_empty());
    }
}

#[test]
fn a_stranger_is_only_mentioned_and_a_bootstrap_for_a_working_node_is_doubted() {
    let mut stranger = request("x", Purpose::Client);
    claim(&mut stranger).common_names = vec!["system:node:node9".into()];
    assert_eq!(
        with([stranger]).finds("not known"),
        "certificatesigningrequest/x info confirmed manual"
    );

    let mut case = with([request("x", Purpose::Client)]);
    let node = case.node("node1");
    (node.ready, node.silent, node.heartbeat) = (true, false, Some(minutes_ago(1)));
    assert_eq!(case.finds("client"), "node1 warning suspected irreversible");
    case.node("node1").changed_at = Some(minutes_ago(20));
    case.is_silent();
}

#[test]
fn fresh_decided_superseded_and_foreign_requests_are_left_alone() {
    let serving = || request("s", Purpose::Serving);
    with([SigningRequest { created_at: minutes_ago(0), ..serving() }]).is_silent();
    with([SigningRequest { decision: Decision::Denied, ..serving() }]).is_silent();
    with([serving(), SigningRequest { decision: Decision::Issued, ..serving() }]).is_silent();

    let mut of_ovn = request("o", Purpose::Client);
    of_ovn.signer = Some("kubernetes.io/kube-apiserver-client".into());
    of_ovn.requestor = "system:node:node1".into();
    claim(&mut of_ovn).common_names = vec!["system:ovn-node:node1".into()];
    with([of_ovn]).is_silent();
}
