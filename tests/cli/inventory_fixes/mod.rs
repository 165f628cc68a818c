//! The checks and fixes that need only an inventory, on real files.

mod installer;
mod one_pass;
mod support;

use std::{fs, os::unix::fs::PermissionsExt};

use support::{SCAN, findings, inventory, round_trip, round_trip_among, with_hosts};

const WITH_OLD_VARIABLES: &str = "--skip removed-inventory-variable";

#[test]
fn docker_crio_and_both_in_one_cluster_are_clean() {
    let nodes = "a openshift_use_crio=False openshift_node_group_name='node-config-compute'\n\
        b openshift_use_crio=True openshift_use_crio_only=True openshift_node_group_name='node-config-compute-crio'\n\
        c openshift_use_crio=True openshift_use_crio_only=False openshift_node_group_name='node-config-compute-crio'";
    assert!(findings(&inventory("", nodes)).is_empty());
    let scan =
        with_hosts(&format!("[nodes:vars]\nopenshift_deployment_type=origin\n[nodes]\n{nodes}\n"))
            .run(SCAN)
            .exits(0)
            .json();
    assert!(scan["checked"].as_array().unwrap().contains(&"crio-node-group-mismatch".into()));
}

#[test]
fn a_host_moves_to_the_group_for_its_runtime_in_either_direction() {
    for (switch, from, to) in
        [("true", "compute", "compute-crio"), ("no", "compute-crio", "compute")]
    {
        let line = |group| {
            format!(
                "n1 openshift_use_crio={switch} openshift_node_group_name=node-config-{group} ansible_password=planted-secret"
            )
        };
        assert_eq!(
            round_trip(&inventory("", &line(from)), "crio-node-group-mismatch n1", ""),
            inventory("", &line(to))
        );
    }
}

#[test]
fn on_3_10_the_twin_is_defined_along_with_the_defaults_in_use() {
    let nodes = "n1 openshift_use_crio=true openshift_node_group_name=node-config-compute\nn2 openshift_node_group_name=node-config-compute";
    let fixed = round_trip(
        &inventory("", nodes).replace("3.11", "3.10"),
        "crio-node-group-mismatch n1",
        "",
    );
    let list = with_hosts(&fixed).run("inventory -i hosts --list").json();
    let groups = list["_meta"]["hostvars"]["m1"]["openshift_node_groups"].as_array().unwrap();
    let names: Vec<_> = groups.iter().map(|group| &group["name"]).collect();
    assert_eq!(
        names,
        [
            "node-config-master",
            "node-config-infra",
            "node-config-compute",
            "node-config-compute-crio"
        ]
    );
    assert_eq!(
        groups[3]["edits"][0],
        serde_json::json!({ "key": "kubeletArguments.container-runtime", "value": ["remote"] })
    );
}

fn own_groups(more: &str) -> String {
    let group = |role| {
        format!(
            "{{'name': 'node-config-{role}', 'labels': ['node-role.kubernetes.io/{role}=true', 'zone={{{{ zone }}}}']}}"
        )
    };
    format!("zone=a\nopenshift_node_groups=[{}, {}, {more}]", group("master"), group("infra"))
}

#[test]
fn a_group_is_judged_by_its_edits_and_its_twin_joins_the_own_groups() {
    let groups = own_groups(
        "{'name': 'big-crio', 'labels': ['size=big'], 'edits': [{'key': 'kubeletArguments.max-pods', 'value': ['9']}]}",
    );
    let fixed = round_trip(
        &inventory(&groups, "n1 openshift_use_crio=true openshift_node_group_name=big-crio"),
        "crio-node-group-mismatch n1",
        "",
    );
    assert!(fixed.contains("openshift_node_group_name=big-cri-o\n"), "{fixed}");
    assert_eq!(
        (fixed.matches("zone={{ zone }}").count(), fixed.matches("max-pods").count()),
        (2, 2),
        "{fixed}"
    );
}

#[test]
fn crio_only_alone_installs_no_runtime() {
    let line = |group| {
        inventory(
            "",
            &format!(
                "n1 openshift_use_crio_only=true openshift_node_group_name=node-config-{group}"
            ),
        )
    };
    assert!(
        round_trip(&line("compute-crio"), "crio-node-group-mismatch n1", "")
            .contains(" openshift_use_crio=True")
    );
    assert_eq!(
        with_hosts(&line("compute")).run(SCAN).finding("crio-node-group-mismatch", "n1")["fix"],
        "manual"
    );
}

#[test]
fn a_dedicated_etcd_host_leaves_nodes_and_stays_in_the_cluster() {
    assert_eq!(round_trip(&inventory("", "e1\n"), "etcd-host-in-nodes e1", ""), inventory("", ""));
    let crlf = |nodes| inventory("", nodes).replace('\n', "\r\n");
    assert_eq!(round_trip(&crlf("e1\n"), "etcd-host-in-nodes e1", ""), crlf(""));
    round_trip(
        &inventory(
            &own_groups("{'name': 'etcd', 'labels': ['etcd=true']}"),
            "e1 openshift_node_group_name=etcd",
        ),
        "etcd-host-in-nodes e1",
        "",
    );

    let fixed = round_trip(
        &inventory("", "e1").replace("masters\netcd\n", "masters\n"),
        "etcd-host-in-nodes e1",
        "",
    );
    assert_eq!(
        with_hosts(&fixed).run("inventory -i hosts --list").json()["OSEv3"]["hosts"][0],
        "e1"
    );
}

#[test]
fn etcd_on_a_real_node_or_before_3_10_is_left_alone() {
    assert!(findings(&inventory("", "e1 openshift_node_group_name=node-config-infra")).is_empty());
    let old = with_hosts(&inventory("", "e1").replace("3.11", "3.9"));
    let scan = format!("{SCAN} --only etcd-host-in-nodes");
    old.run(&scan).exits(0);
    assert_eq!(old.run(&format!("{scan} --upgrade-to 3.10")).findings(), ["etcd-host-in-nodes e1"]);
}

#[test]
fn a_dynamic_inventory_is_found_at_fault_and_fixed_by_hand() {
    let list = serde_json::json!({
        "OSEv3": { "hosts": ["m", "e"], "vars": { "openshift_deployment_type": "origin" } },
        "masters": { "hosts": ["m"] },
        "etcd": { "hosts": ["e"] },
        "nodes": { "hosts": ["m", "e"] },
        "localhost": { "ansible_connection": "local" },
        "_meta": { "hostvars": { "m": { "openshift_node_group_name": "node-config-master" }, "e": { "openshift_node_group_name": null } } },
    });
    let sandbox = with_hosts(&format!("#!/bin/sh\necho '{list}'\n"));
    fs::set_permissions(sandbox.path("hosts"), PermissionsExt::from_mode(0o755)).unwrap();
    let scan = sandbox.run(SCAN).exits(1).says("is a dynamic inventory");
    assert_eq!(scan.findings(), ["etcd-host-in-nodes e"]);
    assert_eq!(scan.finding("etcd-host-in-nodes", "e")["fix"], "manual");
}

#[test]
fn a_node_group_is_assigned_where_the_role_is_plain_and_asked_for_otherwise() {
    let healthy = inventory("", "");
    let master = healthy.replace(" openshift_node_group_name=node-config-master", "");
    assert_eq!(round_trip(&master, "node-group-missing m1", ""), healthy);
    let infra = inventory("", "n1 openshift_node_labels=\"{'region': 'infra'}\"");
    assert!(
        round_trip_among(&infra, "node-group-missing n1", WITH_OLD_VARIABLES, "")
            .ends_with(" openshift_node_group_name=node-config-infra\n")
    );
    let consequence = with_hosts(&infra).run(SCAN).finding("node-group-missing", "n1");
    assert_eq!(consequence["caused_by"][0]["subject"], "openshift_node_labels");

    for unclear in ["n1", "n1 openshift_node_group_name=node-config-comptue"] {
        let text = inventory("", unclear);
        with_hosts(&text)
            .run("apply --offline -i hosts --yes")
            .exits(0)
            .says("--choose node-group=NAME");
        let fixed =
            round_trip(&text, "node-group-missing n1", "--choose node-group=node-config-compute");
        assert_eq!(fixed, inventory("", "n1 openshift_node_group_name=node-config-compute"));
    }
}

#[test]
fn what_cannot_be_known_is_never_a_finding() {
    let lookup = "\"{{ lookup('env', 'X') }}\"";
    assert!(
        findings(&inventory(
            "",
            &format!(
                "n1 openshift_node_group_name={lookup}\ne1 openshift_node_group_name={lookup}"
            )
        ))
        .is_empty()
    );
    assert!(findings(&inventory(&format!("openshift_use_crio={lookup}"), "")).is_empty());
    assert!(
        findings(&inventory(
            &format!("openshift_node_groups={lookup}"),
            "n1 openshift_node_group_name=mine"
        ))
        .is_empty()
    );
    let sandbox = with_hosts(&inventory("", "n1"));
    sandbox.write("host_vars/n1.yml", "$ANSIBLE_VAULT;1.1;AES256\n6162\n").run(SCAN).exits(0);
}

#[test]
fn capitals_are_lower_cased_along_with_the_host_vars() {
    let line = "N1.Example.com openshift_hostname=N1.Example.com openshift_node_group_name=node-config-compute";
    assert_eq!(
        round_trip_among(
            &inventory("", line),
            "uppercase-hostname n1.example.com",
            WITH_OLD_VARIABLES,
            ""
        ),
        inventory("", &line.to_lowercase())
    );

    let text = inventory(
        "openshift_upgrade_nodes_label=a=b\nopenshift_hostname={{ inventory_hostname }}",
        "N1.Example.com",
    );
    let variables = "openshift_node_group_name: node-config-compute\nopenshift_public_hostname: Web.example.com\n";
    let sandbox = with_hosts(&text);
    sandbox.write("host_vars/N1.Example.com/main.yml", variables);
    sandbox.run("scan --offline -i hosts").exits(1).says("upgrade by label would skip it");
    sandbox.run("apply --offline -i hosts --yes").exits(0).says("fixed");
    assert_eq!(sandbox.read("host_vars/n1.example.com/main.yml"), variables.to_lowercase());
    sandbox.run(&format!("{SCAN} {WITH_OLD_VARIABLES}")).exits(0);
    sandbox.run("undo --yes").exits(0);
    assert_eq!(
        (sandbox.read("hosts"), sandbox.read("host_vars/N1.Example.com/main.yml")),
        (text, variables.to_owned())
    );
}

#[test]
fn a_nickname_or_an_address_with_capitals_is_no_host_name() {
    let group = "openshift_node_group_name=node-config-compute";
    assert!(
        findings(&inventory(
            "",
            &format!("Worker ansible_host=192.0.2.9 {group}\n2001:DB8::1 {group}")
        ))
        .is_empty()
    );
}

#[test]
fn a_yaml_inventory_is_fixed_in_place() {
    let text = |nodes: &str| {
        format!(
            "OSEv3:\n  vars: {{openshift_release: '3.11', openshift_deployment_type: origin}}\n  children:\n    masters:\n      hosts:\n        m1:\n    etcd:\n      hosts:\n        e1: # own\n    \
             nodes:\n      hosts:\n        m1: {{openshift_node_group_name: node-config-all-in-one}}\n{nodes}"
        )
    };
    assert_eq!(round_trip(&text("        e1:\n"), "etcd-host-in-nodes e1", ""), text(""));
}

#[test]
fn what_ansible_rejects_or_misreads_is_shown_with_its_line() {
    for (variables, nodes, line) in [
        ("", "n1 a = b", 22),
        ("openshift_master_identity_providers=[{'name': 'a', 'login': true}]", "", 11),
    ] {
        let sandbox = with_hosts(&inventory(variables, nodes));
        let finding = sandbox
            .run(SCAN)
            .exits(1)
            .finding("inventory-syntax", sandbox.path("hosts").to_str().unwrap());
        assert_eq!(finding["evidence"][0]["line"], line);
    }
    assert!(findings(&inventory("a = [1, 2,]\nb={{ a }}\nc=[{\"d\": true}]", "")).is_empty());
}

#[test]
fn undo_leaves_a_later_edit_alone() {
    let sandbox = with_hosts(&inventory("", "e1"));
    sandbox.run("apply --offline -i hosts --yes").exits(0);
    let edited = sandbox.read("hosts") + "# later\n";
    sandbox.write("hosts", &edited).run("undo --yes").exits(0).says("keep the later edit");
    assert_eq!(sandbox.read("hosts"), inventory("", "e1") + "# later\n");
}
