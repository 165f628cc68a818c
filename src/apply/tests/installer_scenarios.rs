//! The fixes for what the installer would refuse.

use serde_json::json;

use super::{bench::Moment, matrix::survives_everything, scenarios::broken, world::API_UNIT};
use crate::model::{Kind, MASTER_CONFIG, Node};

fn with_variables(variables: &str) -> Moment {
    broken(|moment| moment.edit_inventory("[masters]", &format!("{variables}\n[masters]")))
}

#[test]
fn removed_inventory_variable() {
    let mut moment = with_variables("openshift_hosted_metrics_deploy=true");
    moment.edit_inventory("n3\n", "n3\nn4 openshift_node_labels=\"{'zone': 'east'}\"\n");
    survives_everything("removed-inventory-variable", None, &moment);
}

#[test]
fn release_playbook_mismatch() {
    let moment = with_variables("openshift_pkg_version=3.11.0");
    survives_everything("release-playbook-mismatch", None, &moment);
}

#[test]
fn master_not_in_nodes() {
    let mut moment = Moment::healthy();
    moment.edit_inventory("[nodes]\n", "[nodes]\nm1\n");
    survives_everything("master-not-in-nodes", None, &moment);
}

#[test]
fn node_groups_invalid() {
    let moment = with_variables(
        "openshift_node_groups=[{'name': 'node-config-compute', 'labels': ['role=app']}]",
    );
    survives_everything("node-groups-invalid", None, &moment);
}

#[test]
fn infra_selector_unmatched() {
    let mut moment = with_variables("openshift_router_selector='region=infra'");
    let labels = &mut moment.world.object(&Node::named("n1"))["metadata"]["labels"];
    labels["node-role.kubernetes.io/infra"] = json!("true");
    survives_everything("infra-selector-unmatched", None, &moment);
}

#[test]
fn inventory_syntax() {
    survives_everything("inventory-syntax", None, &with_variables("a: 1\nb=[{'c': true}]"));
}

#[test]
fn htpasswd_path_outside_master_dir() {
    let moment = broken(|moment| {
        let kind = "'kind': 'HTPasswdPasswordIdentityProvider'";
        let master = moment.world.host("m2");
        let config = master.files[MASTER_CONFIG].replace(
            "oauthConfig: {",
            &format!(
                "oauthConfig: {{identityProviders: [{{provider: {{{kind}, file: /users}}}}], "
            ),
        );
        master.write(MASTER_CONFIG, &config);
        master.write("/users", "admin:planted-secret\n");
        master.start(API_UNIT);
        let variables = format!(
            "openshift_master_manage_htpasswd=false\n\
             openshift_master_identity_providers=[{{{kind}, 'file': '/users'}}]\n[masters]"
        );
        moment.edit_inventory("[masters]", &variables);
    });
    survives_everything("htpasswd-path-outside-master-dir", None, &moment);
}
