//! The fixes for what the installer would refuse.

use serde_json::{Value, json};

use super::support::{SCAN, inventory, round_trip, with_hosts};

const REMOVED: &str = "removed-inventory-variable";
const COMPUTE: &str = "openshift_node_group_name=node-config-compute";

#[track_caller]
fn is_left_to_hand(text: &str, id: &str, subject: &str, why: &str) {
    let scan = with_hosts(text).run(SCAN).says(why);
    assert_eq!(scan.finding(id, subject)["fix"], "manual");
}

#[test]
fn a_version_gets_its_quotes_or_its_hyphen() {
    let with = |release| inventory("", "").replace("\"3.11\"", release);
    let finding = "release-playbook-mismatch openshift_release";
    assert_eq!(round_trip(&with("3.10 # ours"), finding, ""), with("'3.10' # ours"));

    let with = |version| inventory("", &format!("n1 {COMPUTE} openshift_pkg_version={version}"));
    let finding = "release-playbook-mismatch openshift_pkg_version";
    assert_eq!(round_trip(&with("3.11.0"), finding, ""), with("-3.11.0"));
}

#[test]
fn a_variable_is_renamed_unless_that_would_change_a_value() {
    let (old, new) = ("openshift_hosted_metrics_deploy", "openshift_metrics_install_metrics");
    let finding = format!("{REMOVED} {old}");
    let with = |name| inventory(&format!("{name} = true"), &format!("n1 {name}=no {COMPUTE}"));
    assert_eq!(round_trip(&with(old), &finding, ""), with(new));

    let both = |value| inventory(&format!("{old}=true\n{new}={value}"), "");
    assert_eq!(round_trip(&both("true"), &finding, ""), inventory(&format!("{new}=true"), ""));
    is_left_to_hand(&both("false"), REMOVED, old, "is set too");
    let used = inventory(&format!("{old}=true\nours={{{{ {old} }}}}"), "");
    is_left_to_hand(&used, REMOVED, old, "another value refers to");
    let named = inventory("", &format!("n1 {COMPUTE} openshift_hostname=n1"));
    is_left_to_hand(&named, REMOVED, "openshift_hostname", "openshift_kubelet_name_override");
}

#[test]
fn an_overridden_definition_goes_with_the_one_that_wins() {
    let name = "oreg_auth_credentials_replace";
    let sandbox = with_hosts(&inventory(&format!("{name}=true"), ""));
    sandbox.write("group_vars/all.yml", format!("{name}: no\nother: 1\n"));
    sandbox.run("apply --offline -i hosts --yes").exits(0).says("fixed");
    assert_eq!(sandbox.read("group_vars/all.yml"), "other: 1\n");
    assert!(!sandbox.read("hosts").contains(name));
}

#[test]
fn node_labels_become_node_groups() {
    let labels = |zone| format!("openshift_node_labels=\"{{'zone': '{zone}'}}\"");
    let nodes = format!("n[1:2] {COMPUTE} {}\nn3 {} {COMPUTE}", labels("East"), labels("east"));
    let fixed = round_trip(&inventory("", &nodes), &format!("{REMOVED} openshift_node_labels"), "");
    let hosts =
        with_hosts(&fixed).run("inventory -i hosts --list").json()["_meta"]["hostvars"].take();
    let labels_of = |host: &str| -> Value {
        let groups = hosts[host]["openshift_node_groups"].as_array().unwrap();
        let name = &hosts[host]["openshift_node_group_name"];
        groups.iter().find(|group| group["name"] == *name).unwrap()["labels"].clone()
    };
    let role = "node-role.kubernetes.io/compute=true";
    assert_eq!(["n1", "n2"].map(labels_of), ["n1", "n2"].map(|_| json!([role, "zone=East"])));
    assert_eq!(labels_of("n3"), json!([role, "zone=east"]));
    assert_eq!(labels_of("i1"), json!(["node-role.kubernetes.io/infra=true"]));
}

#[test]
fn a_fix_that_the_running_playbooks_cannot_follow_needs_consent() {
    let text = inventory("", "n1 openshift_node_labels=\"{'region': 'infra'}\"");
    let sandbox = with_hosts(&text.replace("3.11", "3.9"));
    let apply = "apply --offline -i hosts --upgrade-to 3.11";
    let warning = "the playbooks of 3.9 no longer label the nodes";
    sandbox.run(&format!("{apply} --dry-run")).exits(0).says(warning);
    sandbox.run(&format!("{apply} --yes")).exits(0).says(&format!("add --only {REMOVED}"));
    assert!(sandbox.read("hosts").contains("openshift_node_labels"));
    sandbox.run(&format!("{apply} --yes --only {REMOVED}")).exits(0);
    assert!(
        sandbox
            .read("hosts")
            .ends_with("n1 openshift_node_group_name=node-config-infra-region-infra\n")
    );
}

#[test]
fn a_master_joins_the_nodes_with_its_group() {
    let line = "m1 openshift_node_group_name=node-config-master\n";
    let text = inventory("", "").replace(line, "");
    let fixed = round_trip(&text, "master-not-in-nodes m1", "");
    assert_eq!(fixed, text.replace("node-config-infra\n", &format!("node-config-infra\n{line}")));
}

#[test]
fn a_required_group_is_added() {
    let groups = "openshift_hosted_infra_selector=a=b\nopenshift_node_groups=\
        [{'name': 'node-config-master', 'labels': ['node-role.kubernetes.io/master=true', 'a=b']}]";
    let text = inventory(groups, "").replace("=node-config-infra", "=node-config-master");
    let fixed = round_trip(&text, "node-groups-invalid openshift_node_groups", "");
    assert!(fixed.contains("{'name': 'node-config-infra'"), "{fixed}");
}

#[test]
fn a_stale_selector_is_only_suspected_without_the_nodes() {
    let text = inventory("openshift_router_selector='region=infra'", "");
    let sandbox = with_hosts(&text);
    let apply = "apply --offline -i hosts --only infra-selector-unmatched";
    sandbox
        .run(&format!("{apply} --dry-run"))
        .exits(0)
        .says("+openshift_router_selector='node-role.kubernetes.io/infra=true'");
    sandbox.run(&format!("{apply} --yes")).exits(0).says("it is only suspected");
    assert_eq!(sandbox.read("hosts"), text);
}

#[test]
fn an_htpasswd_provider_loses_its_path_and_the_others_keep_their_secrets() {
    let (id, name) = ("htpasswd-path-outside-master-dir", "openshift_master_identity_providers");
    let with = |key: &str, more: &str| {
        let htpasswd = format!("{{'kind': 'HTPasswdPasswordIdentityProvider'{key}}}");
        inventory(&format!("{name}=[{htpasswd}, {{'bindPassword': 'planted-secret'}}]{more}"), "")
    };
    let key = ", 'filename': '/etc/users'";
    assert_eq!(round_trip(&with(key, ""), &format!("{id} {name}"), ""), with("", ""));
    let unmanaged = with(key, "\nopenshift_master_manage_htpasswd=false");
    is_left_to_hand(&unmanaged, id, name, "every master must read its users");
}

#[test]
fn colons_and_booleans_are_mended_and_every_bad_line_is_shown() {
    let meant = inventory("a=1\nb=x=y\nc=[{'token': 'planted-secret', 'd': True}]", "");
    for slips in [&["a=", "b=", "True"][..], &["b="], &["True"]] {
        let slip = |text: String, right: &&str| {
            text.replacen(right, &right.replace('=', ": ").to_lowercase(), 1)
        };
        let text = slips.iter().fold(meant.clone(), slip);
        let sandbox = with_hosts(&text);
        sandbox.run(SCAN).exits(1).says("inventory-syntax").holds_no_secret();
        sandbox.run("apply --offline -i hosts --yes").exits(0).says("fixed").holds_no_secret();
        assert_eq!(sandbox.read("hosts"), meant);
        sandbox.run(SCAN).exits(0);
        sandbox.run("undo --yes").exits(0);
        assert_eq!(sandbox.read("hosts"), text);
    }

    let sandbox = with_hosts(&inventory("a: 1\nb=[\n'planted-secret']", "n1 a = b"));
    let finding = &sandbox.run(SCAN).holds_no_secret().json()["findings"][0];
    let lines: Vec<_> =
        finding["evidence"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!((json!(lines), &finding["fix"]), (json!([11, 13, 24]), &json!("manual")));
}
