//! The layouts of sos 3.4 and 3.9, as their source has them. The lab runs a real sos 4.

use super::*;
use crate::{
    formats::pki::testing::TestAuthority,
    model::{Aspect, Component, Fact, Release, RunState},
};

const MASTER_CONFIG: &str = "servingInfo: {bindAddress: '0.0.0.0:8443'}";
const NODE_CONFIG: &str = "masterKubeConfig: node.kubeconfig";
const UNITS: &str =
    "ExecMainStartTimestamp=Tue 2019-10-08 03:40:32 CEST\nEnvironment=A=planted-secret
Id=atomic-openshift-node.service\nLoadState=loaded\nActiveState=failed\n\nId=sshd.service\n";
const PROCESSES: &str = "USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND
root 7 1.0 1.0 1 1 ? Ssl Oct07 1:00 openshift start master api --config=a
root 8 0.0 0.0 1 1 ? S+ Oct07 0:00 grep openshift start master controllers\n";

fn report(version: &str, plugin: &str, more: &[(&str, &str)]) -> Sosreport {
    let mut report = Sosreport::default();
    let usual = [
        ("version.txt", &*format!("sosreport: {version}\n")),
        (&format!("sos_commands/{plugin}/hostname"), "m1.example.com\n"),
        (&format!("sos_commands/{plugin}/date"), "Tue Oct  8 09:00:00 CEST 2019\n"),
        (
            "sos_commands/rpm/sh_-c_rpm_--nodigest_-qa",
            "atomic-openshift-node-3.11.153-1.git.0.el7.x86_64 Tue\n",
        ),
        ("sos_commands/systemd/systemctl_show_service_--all", UNITS),
        ("sos_commands/process/ps_auxwww", PROCESSES),
        ("etc/origin/master/master-config.yaml", MASTER_CONFIG),
        ("etc/origin/node/node-config.yaml", NODE_CONFIG),
    ];
    for (path, text) in usual.iter().chain(more) {
        assert!(use_of(path.as_ref()) == Some(Use::HostFile), "{path}");
        report.add(path.as_ref(), Some(text));
    }
    report
}

fn facts_of(report: Sosreport) -> Facts {
    let needs = [Need::Services, Need::Certificates, Need::System(Aspect::RegistryCa)].into();
    let mut facts = Facts::default();
    add_hosts(&mut facts, &[report], &needs).unwrap();
    facts
}

#[test]
fn a_master_of_static_pods_is_read_from_sos_3_9() {
    let facts = facts_of(report("3.9", "host", &[("etc/origin/node/pods/apiserver.yaml", "")]));
    let master = facts.masters().next().unwrap();
    assert_eq!((&*master.name, facts.release()), ("m1.example.com", Some(Release::new(3, 11))));
    let states = [Component::Api, Component::Controllers, Component::Kubelet];
    assert_eq!(
        states.map(|it| master.service(it).unwrap().state),
        [RunState::Running, RunState::Stopped, RunState::Stopped]
    );
    assert_eq!(master.certificates.known().unwrap().clock.to_string(), "2019-10-08T09:00:00Z");
}

#[test]
fn what_sos_would_not_have_copied_is_named_and_is_never_absent() {
    let facts = facts_of(report("3.4", "general", &[]));
    let master = facts.masters().next().unwrap();
    // sos 3.4 copies no static pod, so a missing unit says nothing.
    assert!(master.services.is_not_collected() && master.credential.is_not_collected());
    assert_eq!(master.system.registry_ca_dangles, Fact::NotCollected);
    let gaps = facts.cx().gaps(Need::System(Aspect::RegistryCa));
    assert_eq!(gaps[0].reason, "its sosreport lacks /etc/docker/certs.d");
    assert!(facts.cx().gaps(Need::Certificates).iter().any(|it| it.reason.contains("lacks keys")));
}

#[test]
fn no_key_and_no_token_is_kept() {
    let ca = TestAuthority::named("ca", 9);
    let issued = ca.issue("system:admin", 9);
    let with_key = format!("{}{}", issued.certificate, issued.key);
    let with_token = ca.trusted().with_token("u", "planted-secret").unwrap();
    let files = [
        ("etc/origin/master/openshift-router.crt", &*with_key),
        ("etc/origin/node/node.kubeconfig", &ca.kubeconfig(&issued)),
        ("etc/origin/node/bootstrap.kubeconfig", &with_token),
    ];
    let report = report("3.9", "host", &files);
    let kept = report.files.values().flatten().join("");
    assert!(
        !["PRIVATE", "key-data", "planted-secret"].iter().any(|it| kept.contains(it)),
        "{kept}"
    );
    let facts = facts_of(report);
    let mut held = facts.hosts()[0].certificates.known().unwrap().held.iter();
    assert!(held.any(|it| it.certificate.subject == "CN=system:admin" && it.key_fits.is_none()));
    for path in [
        "etc/etcd/peer.key",
        "etc/etcd/generated_certs/a/peer.key",
        "sos_commands/kubernetes/oc_config_view",
    ] {
        assert!(use_of(path.as_ref()).is_none(), "{path}");
    }
}

#[test]
fn a_folder_of_archives_is_no_sosreport() {
    let root = |path: &str| root_of(path.as_ref());
    assert_eq!(root("case/sosreport-a/etc/hosts"), Some("case/sosreport-a".into()));
    assert_eq!([root("sosreport-all/sosreport-a.tar.xz"), root("sosreport-a.log")], [None, None]);
}
