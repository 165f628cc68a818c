use crate::{
    checks::testing::{CATALOG, Case, credential, known, minutes_ago, service},
    engine::{Selection, assess},
    model::*,
};

fn service_of<'a>(case: &'a mut Case, host: &str, component: Component) -> &'a mut HostService {
    let services = known(&mut case.host(host).services);
    services.iter_mut().find(|service| service.component == component).unwrap()
}

/// Each finding of a whole scan, with its first cause.
fn outline(case: &Case) -> Vec<String> {
    let findings = assess(&CATALOG, &case.facts, &Selection::default()).findings;
    let line = |it: &crate::engine::Finding| {
        let cause = it.caused_by.first().map(|cause| format!(" < {}", cause.id));
        format!("{} {}{}", it.id, it.subject, cause.unwrap_or_default())
    };
    findings.iter().map(line).collect()
}

fn change_file(case: &mut Case, host: &str, component: Component, path: &str) {
    let file = ChangedFile { path: path.to_owned(), modified_at: minutes_ago(1) };
    service_of(case, host, component).changed_files.push(file);
    case.host(host).certificates = Fact::Known(Certificates::default());
}

#[test]
fn a_cause_goes_above_the_symptoms_that_it_explains() {
    let mut case = Case::healthy("kubelet-down", "3.9");
    let docker = HostService { state: RunState::Stopped, ..service(Component::Runtime, "docker") };
    known(&mut case.host("node1").services).push(docker);
    service_of(&mut case, "node1", Component::Kubelet).state = RunState::Starting;
    (case.node("node1").ready, case.node("node1").silent) = (false, true);
    assert_eq!(
        outline(&case),
        [
            "container-runtime-down node1",
            "kubelet-down node1 < container-runtime-down",
            "node-not-ready node1 < container-runtime-down"
        ]
    );
}

#[test]
fn a_stopped_etcd_explains_the_api_and_counts_against_the_quorum() {
    let mut case = Case::healthy("etcd-unhealthy", "3.9");
    let members = known(&mut case.host("master1").etcd_members);
    members.extend(
        ["etcd2", "etcd3"].map(|name| EtcdMember { name: name.into(), ..members[0].clone() }),
    );
    case.is_silent();
    known(&mut case.host("master1").etcd_members)[1].health = Some(MemberHealth::Silent);
    assert_eq!(case.finds("does not answer"), "etcd2 critical confirmed manual");
    assert!(case.findings()[0].evidence[0].text.contains("2 of 3 members are healthy: one more"));

    let members = known(&mut case.host("master1").etcd_members);
    members.truncate(1);
    (members[0].name, members[0].reach, members[0].health) = ("node2".into(), Reach::Refused, None);
    let etcd = HostService { state: RunState::Stopped, ..service(Component::Etcd, "etcd") };
    known(&mut case.host("node2").services).push(etcd);
    service_of(&mut case, "master1", Component::Api).health_failure = Some("500".into());
    assert_eq!(
        outline(&case),
        [
            "etcd-unhealthy node2",
            "control-plane-etcd-unreachable master1 < etcd-unhealthy",
            "control-plane-down master1 < control-plane-etcd-unreachable"
        ]
    );
}

#[test]
fn the_last_lines_are_shown_and_diagnosed() {
    let mut case = Case::healthy("kubelet-down", "3.9");
    let kubelet = service_of(&mut case, "node1", Component::Kubelet);
    kubelet.state = RunState::Starting;
    kubelet.log = vec![r#"E0101 node "NODE1" cannot modify node "node1""#.to_owned()];
    kubelet.log.extend((1..=20).map(|number| format!("line {number}")));
    let [finding] = &case.findings()[..] else { panic!() };
    let lines: Vec<_> = finding.evidence[1..].iter().map(|it| &it.text[..5]).collect();
    assert_eq!(lines, ["E0101", "line ", "line ", "line ", "line ", "line "]);
    assert!(finding.advice.as_ref().unwrap().contains("explain uppercase-node-cn"));
}

#[test]
fn the_load_balancer_is_blamed_only_if_no_master_gets_an_answer() {
    let mut case = Case::healthy("control-plane-down", "3.9");
    case.facts.sources.api = SourceState::Failed("refused".into());
    let url = ApiUrl { name: "api".into(), port: 8443, line: 1, answers: true };
    case.host("master1").system.api_url = Fact::Known(url);
    case.is_silent();
    known(&mut case.host("master1").system.api_url).answers = false;
    assert_eq!(case.finds("no master reaches"), "api:8443 critical confirmed manual");
}

#[test]
fn a_restart_is_offered_only_where_it_is_safe() {
    let mut case = Case::healthy("service-files-not-loaded", "3.9");
    change_file(&mut case, "node1", Component::Kubelet, NODE_CONFIG);
    assert_eq!(case.finds("origin-node"), "node1 warning confirmed disruptive");
    case.host("node1").credential = Fact::Known(credential("NODE1"));
    assert_eq!(case.finds("origin-node"), "node1 warning confirmed manual");

    service_of(&mut case, "node1", Component::Kubelet).changed_files.clear();
    change_file(&mut case, "master1", Component::Api, MASTER_CONFIG);
    case.is_hindered_by("node1 would be locked out");
    case.host("node1").credential = Fact::Known(credential("node1"));
    assert_eq!(
        case.steps()[1..4],
        [
            "master1: restart origin-master-api",
            "master1: wait until its API reports healthy",
            "master1: restart origin-master-controllers"
        ]
    );

    known(&mut case.host("master1").services).push(service(Component::Etcd, "etcd"));
    change_file(&mut case, "master1", Component::Etcd, ETCD_CONFIG_PATH);
    assert!(case.finds("etcd").ends_with("manual"));
}
