//! One broken cluster for each fix, and for each of its ways.

use serde_json::json;

use super::{
    bench::Moment,
    matrix::survives_everything,
    world::{API_UNIT, MASTERS, SYSCONFIG},
};
use crate::model::{
    CALICO_NETWORK_MANAGER_FILE, Daemon, GENERATED_CONFIGS, HOSTS_FILE, Kind, MASTER_CONFIG,
    NAMESPACE_SELECTOR, NODE_CONFIG, Node,
};

pub fn broken(damage: impl FnOnce(&mut Moment)) -> Moment {
    let mut moment = Moment::healthy();
    damage(&mut moment);
    moment
}

/// One node needs a certificate, and one has a spare.
pub fn locked_out() -> Moment {
    broken(|Moment { world, .. }| {
        world.host("n2").log_in_as("N2");
        world.host("n3").log_in_as("N3");
        world.host("n3").add_kubeconfig("n3");
        world.host("m1").write(&format!("{GENERATED_CONFIGS}/node-N2/stale"), "");
    })
}

#[test]
fn uppercase_node_cn_with_the_toggle() {
    survives_everything("uppercase-node-cn", None, &locked_out());
}

#[test]
fn uppercase_node_cn_keeping_the_plugin() {
    survives_everything("uppercase-node-cn", Some(("admission", "keep")), &locked_out());
}

#[test]
fn uppercase_node_cn_with_relief_only() {
    survives_everything("uppercase-node-cn", Some(("admission", "relief")), &locked_out());
}

#[test]
fn node_restriction_disabled() {
    let moment = broken(|Moment { world, .. }| {
        for name in &MASTERS[1..] {
            let master = world.host(name);
            let stanza = "pluginConfig:\n    NodeRestriction:\n      configuration:\n        disable: true\n";
            master.write(
                MASTER_CONFIG,
                &master.files[MASTER_CONFIG].replace("pluginConfig:\n", stanza),
            );
            master.start(API_UNIT);
        }
    });
    survives_everything("node-restriction-disabled", None, &moment);
}

#[test]
fn calico_ds_ready_missing() {
    let moment = broken(|Moment { world, .. }| {
        for name in ["n1", "n2"] {
            world.object(&Node::named(name))["metadata"]["labels"] = json!({ "role": "app" });
        }
        world.host("n1").files.remove(CALICO_NETWORK_MANAGER_FILE);
        world.host("n1").start("NetworkManager");
    });
    survives_everything("calico-ds-ready-missing", None, &moment);
}

fn excluding_two_nodes(daemon: Daemon) -> Moment {
    broken(|Moment { world, .. }| {
        world.object(&daemon.namespace_object())["metadata"]["annotations"][NAMESPACE_SELECTOR] =
            json!("zone=a");
        world.object(&Node::named("n1"))["metadata"]["labels"]["zone"] = json!("a");
    })
}

#[test]
fn calico_prerequisite_missing() {
    survives_everything("calico-prerequisite-missing", None, &excluding_two_nodes(Daemon::Calico));
}

#[test]
fn node_config_unsynced_by_the_namespace() {
    survives_everything("node-config-unsynced", None, &excluding_two_nodes(Daemon::Sync));
}

#[test]
fn node_config_unsynced_by_a_quoted_name_and_a_stuck_pod() {
    let moment = broken(|Moment { world, .. }| {
        world.host("n1").write(SYSCONFIG, "BOOTSTRAP_CONFIG_NAME='node-config-compute'\n");
        world.host("n2").sync_pod_is_stuck = true;
    });
    survives_everything("node-config-unsynced", None, &moment);
}

#[test]
fn crio_node_group_mismatch() {
    let moment = broken(|moment| {
        moment.edit_inventory("n3\n", "n3\nn4 openshift_use_crio=true\n");
        moment.edit_inventory("[masters]", "openshift_node_groups=[{'name': 'node-config-compute', 'labels': ['role=app']}]\n[masters]");
    });
    survives_everything("crio-node-group-mismatch", None, &moment);
}

#[test]
fn builds_without_docker() {
    let moment = broken(|moment| {
        moment.world.object(&Node::named("n3"))["status"]["nodeInfo"]["containerRuntimeVersion"] =
            json!("cri-o://1.11.5");
        // Three edits on each of three masters would only repeat themselves.
        moment.edit_inventory("m[1:3]", "m[1:2]");
    });
    survives_everything("builds-without-docker", None, &moment);
}

#[test]
fn control_plane_etcd_unreachable() {
    let moment =
        broken(|moment| moment.world.host("m2").write(HOSTS_FILE, "127.0.0.1 localhost e1\n"));
    survives_everything("control-plane-etcd-unreachable", None, &moment);
}

#[test]
fn etcd_host_in_nodes() {
    let moment = broken(|moment| {
        moment.edit_inventory("masters\netcd\n", "masters\n");
        moment.edit_inventory("n3\n", "n3\ne1 openshift_node_group_name=''\n");
    });
    survives_everything("etcd-host-in-nodes", None, &moment);
}

#[test]
fn node_group_missing() {
    let moment = broken(|moment| {
        moment.edit_inventory(
            "n2\nn3\n",
            "n2 openshift_node_group_name=x\nn3 openshift_node_group_name=y\n",
        )
    });
    survives_everything("node-group-missing", None, &moment);
}

#[test]
fn uppercase_hostname() {
    let moment = broken(|moment| {
        moment.edit_inventory("n3\n", "N3\n");
        moment
            .files
            .insert("host_vars/N3/names.yml".into(), "openshift_public_hostname: Web\n".into());
    });
    survives_everything("uppercase-hostname", None, &moment);
}

#[test]
fn service_files_not_loaded() {
    let moment = broken(|Moment { world, .. }| {
        let master = world.host("m2");
        master.write(MASTER_CONFIG, &format!("{}# later\n", master.files[MASTER_CONFIG]));
        master.touch(MASTER_CONFIG);
        world.host("n1").touch(NODE_CONFIG);
    });
    survives_everything("service-files-not-loaded", None, &moment);
}

#[test]
fn leftover_node_kubeconfig() {
    let moment = broken(|Moment { world, .. }| {
        world.objects.insert("/version".into(), json!({ "gitVersion": "v1.9.1" }));
        world.next_release = "3.10".parse().ok();
        world.host("n2").add_kubeconfig("N2");
    });
    survives_everything("leftover-node-kubeconfig", None, &moment);
}
