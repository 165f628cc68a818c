//! Whole inventories and logs: the healthy ones are silent, and a faulty one tells all at once.

use super::support::{SCAN, findings, with_hosts};
use crate::common::Sandbox;

/// Three masters, written as the documentation of that release has it.
fn healthy(minor: u8, deployment: &str) -> String {
    let has_groups = minor >= 10;
    let node = |role, region| match has_groups {
        true => format!("openshift_node_group_name=node-config-{role}"),
        false => format!("openshift_node_labels=\"{{'region': '{region}'}}\""),
    };
    let file = if has_groups { "" } else { ", 'filename': '/etc/origin/htpasswd'" };
    let own = match minor {
        6 => "openshift_hosted_metrics_deploy=true\nopenshift_hosted_metrics_storage_kind=nfs",
        7 => "openshift_hosted_registry_storage_kind=nfs\nopenshift_schedulable=true",
        9 => "openshift_metrics_image_prefix=mirror/\nosm_default_node_selector='region=primary'",
        10 => "openshift_hosted_prometheus_deploy=true\noreg_url_node=mirror/ose",
        _ => "openshift_hosted_registry_storage_kind=nfs\noreg_auth_password=planted-secret",
    };
    format!(
        "[OSEv3:children]\nmasters\netcd\nnodes\nlb\nnfs\n\
         [OSEv3:vars]\nopenshift_deployment_type={deployment}\nopenshift_release=\"3.{minor}\"\n\
         openshift_image_tag=v3.{minor}.0\nopenshift_pkg_version=-3.{minor}.0\n\
         openshift_master_cluster_hostname=lb.example.com\n{own}\n\
         openshift_master_identity_providers=[{{'kind': 'HTPasswdPasswordIdentityProvider'{file}}}]\n\
         [masters]\nm[1:3]\n[etcd]\nm[1:3]\n[lb]\nlb\n[nfs]\nlb\n\
         [nodes]\nm[1:3] {}\ni[1:2] {}\nn[1:9] {}\n",
        node("master", "master"),
        node("infra", "infra"),
        node("compute", "primary"),
    )
}

#[test]
fn a_healthy_inventory_of_each_release_is_silent() {
    for minor in [6, 7, 9, 10, 11] {
        for deployment in ["origin", "openshift-enterprise"] {
            assert_eq!(findings(&healthy(minor, deployment)), [""; 0], "3.{minor} {deployment}");
        }
    }
}

const FAULTS: &str = "\
openshift_pkg_version=3.11.0
openshift_use_calico=true
openshift_master_console_port=443
openshift_metrics_storage_kind=nfs
openshift_hosted_logging_deploy=true
openshift_cloudprovider_kind=aws
oreg_url=registry.redhat.io/openshift3/ose-${component}:${version}
openshift_master_session_auth_secrets=['planted-secret']
openshift_master_session_encryption_secrets=['planted-secret-1']
openshift_master_identity_providers=[{'kind': 'HTPasswdPasswordIdentityProvider', 'file': '/a', 'x': 'planted-secret'}]
openshift_builddefaults_json=planted-secret
openshift_cloudprovider_vsphere_username=planted-secret
openshift_node_groups=[{'name': 'node-config-compute', 'labels': []}]
openshift_hosted_router_selector=region=edge
openshift_master_audit_config={'enabled': true}
";

#[test]
fn many_faults_are_reported_in_one_pass_with_their_lines_and_no_secret() {
    let sandbox = with_hosts(&format!(
        "[OSEv3:vars]\n{FAULTS}openshift_release=v3.11\nopenshift_deployment_type=origin\n\
         [OSEv3:children]\nmasters\nnodes\n[masters]\nm1\n\
         [nodes]\nn1 openshift_node_group_name=node-config-compute\n"
    ));
    let file = sandbox.path("hosts").display().to_string();
    let expected = [
        ("ansible-version-unsupported", "ansible", None),
        ("cloud-provider-incomplete", "openshift_clusterid", Some(7)),
        ("htpasswd-path-outside-master-dir", "openshift_master_identity_providers", Some(11)),
        ("infra-selector-unmatched", "openshift_hosted_infra_selector", Some(25)),
        ("infra-selector-unmatched", "openshift_hosted_router_selector", Some(15)),
        ("inventory-setting-refused", "openshift_builddefaults_json", Some(12)),
        ("inventory-setting-refused", "openshift_master_console_port", Some(4)),
        ("inventory-syntax", &file, Some(16)),
        ("master-not-in-nodes", "m1", Some(23)),
        ("network-provider-conflict", "openshift_use_calico", Some(3)),
        ("node-groups-invalid", "openshift_node_groups", Some(14)),
        ("preflight-image-unavailable", "oreg_auth_password", Some(8)),
        ("release-playbook-mismatch", "openshift_pkg_version", Some(2)),
        ("removed-inventory-variable", "openshift_hosted_logging_deploy", Some(6)),
        ("session-secrets-invalid", "openshift_master_session_auth_secrets", Some(9)),
        ("unsupported-configuration", "openshift_metrics_storage_kind", Some(5)),
    ];
    sandbox.run("collect --offline -i hosts --file snapshot").exits(0);
    assert!(!sandbox.read("snapshot").contains("planted-secret"));
    for scan in [SCAN, "scan --from snapshot -o json"] {
        let scan =
            sandbox.run(&format!("{scan} --ansible-version 2.4.6")).exits(1).holds_no_secret();
        assert_eq!(scan.findings(), expected.map(|(id, subject, _)| format!("{id} {subject}")));
        for (id, subject, line) in expected {
            assert_eq!(scan.finding(id, subject)["evidence"][0]["line"].as_u64(), line, "{id}");
        }
    }
}

#[test]
fn a_vault_may_hold_what_seems_to_be_missing() {
    let text = healthy(11, "openshift-enterprise").replace("oreg_auth_password", "other");
    assert_eq!(findings(&text), ["preflight-image-unavailable oreg_auth_password"]);
    with_hosts(&text).write("group_vars/all", "$ANSIBLE_VAULT;1.1;AES256\n61\n").run(SCAN).exits(0);
}

/// Each id, then messages of its class.
const MESSAGES: &str = "
ansible-version-unsupported
  FATAL: Current Ansible version (2.8.0) is not supported.
  Could not find imported module support code for docker_info.
cloud-provider-incomplete
  Ensure that the openshift_clusterid is set and
  When the vSphere cloud provider is configured you must
  Required variable(s) for azure provider not defined.
hosted-pods-not-running
  Console install failed.
htpasswd-path-outside-master-dir
  contains a provider of kind==HTPasswdPasswordIdentityProvider and filename is set.
infra-selector-unmatched
  No schedulable nodes found matching node selector for Kibana
inventory-setting-refused
  openshift_deployment_type must be defined and one of origin
  Please set openshift_deployment_type to one of: origin
  deployment_type is deprecated in favor of openshift_deployment_type.
  openshift_public_hostname must be 63 characters or less
  Found invalid json format variables:
  last_checked_var: openshift_master_identity_providers;| not a list
  are not whitelisted by image policy configuration
  If defined, openshift_master_ca_certificate must include two parameters
  and template_service_broker_install are mutually exclusive, do not
  The OpenShift web console port must now match the API server port.
  No schedulable masters found, please
  openshift_master_cluster_hostname must be set when deploying
  The nfs group must be limited to one host
  Running etcd as an embedded service is no longer supported.
inventory-syntax
  Section [OSEv3:vars] not valid for undefined group: OSEv3
  'ansible.parsing.yaml.objects.AnsibleUnicode object' has no attribute 'kind'
master-config-path-unmounted
  A string value that appears to be a file path located outside of /dev/null
master-not-in-nodes
  Destination /etc/sysconfig/origin-node does not exist !
network-provider-conflict
  Host Checked: m1 Only one of must be true. Found: []
  Calico can not be used with openshift sdn
  The Calico playbook does not yet integrate with
node-groups-invalid
  At least one group in openshift_node_groups requires the
  labels value of each group in openshift_node_groups must be a list
  Duplicate definition of group a in openshift_node_groups
  openshift_node_groups undefined
preflight-image-unavailable
  oreg_auth_user and oreg_auth_password must be provided whendeploying
  One or more required container images are not available: origin-pod:v3.11
  One or more required Docker images are not available: origin-pod:v3.6.0
release-playbook-mismatch
  Detected OpenShift version 3.7.0 does not match requested openshift_release 3.9
  Unknown short_version 3.1
  One or more required container images are not available: origin-pod:v3.1, origin-node:v3.1
  openshift_image_tag must match same major version as openshift_release.
  openshift_release is 3.9 which is not a valid release for a 3.10 upgrade
  openshift_pkg_version must be in the format
removed-inventory-variable
  Found removed variables: openshift_hostname is replaced by
  The OpenShift web console extensions must now be served as URLs.
session-secrets-invalid
  and openshift_master_session_encryption_secrets are equal length lists
  Invalid secret in openshift_master_session_auth_secrets.
unsupported-configuration
  nfs is an unsupported type for openshift_logging_storage_kind.
  Starting in 3.6 openshift_use_dnsmasq must be true or critical
  The NetworkManager hook is considered a critical part
  without enabling dynamic provisioning nor setting
  Configuring a value for openshift_hosted_registry_storage_kind=glusterfs without
  and 'openshift_hosted_grafana_deploy' are no longer used.
unrecognised-failure
  Destination /etc/sysconfig/other-node does not exist !
  label must be 63 characters or less
  this option can not be used with that one
";

fn failure(message: &str) -> String {
    format!("TASK [a task] ***\nfatal: [m1]: FAILED! => {{\"msg\": \"{message}\"}}\n")
}

#[test]
fn each_refusal_in_a_log_gets_its_class() {
    let (sandbox, mut id) = (Sandbox::new(), "");
    for line in MESSAGES.trim().lines() {
        let Some(message) = line.strip_prefix("  ") else {
            id = line;
            continue;
        };
        let scan = sandbox.write("a.log", failure(message)).run("scan --log a.log -o json");
        assert_eq!(scan.json()["findings"][0]["id"], id, "{message}");
    }
}

#[test]
fn a_sound_inventory_refutes_an_old_refusal_but_not_a_failed_pull() {
    let sandbox = with_hosts(&healthy(11, "origin"));
    for (message, severity) in [
        ("Found removed variables: a", "info"),
        ("required container images are not available", "critical"),
    ] {
        let scan = sandbox.write("a.log", failure(message)).run(&format!("{SCAN} --log a.log"));
        assert_eq!(scan.json()["findings"][0]["severity"], severity);
    }
}
