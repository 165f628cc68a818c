//! One file for each kind of API object. `CONTRIBUTING.md` says how to add one.

mod admin_gates;
mod api_request_count;
mod api_service;
mod bootstrap_token;
mod budget;
mod certificate_secret;
mod client_ca;
mod cluster_operator;
mod cluster_version;
mod daemon_set;
mod endpoints;
mod installed_operator;
mod machine;
mod machine_config;
mod namespace;
mod node;
mod node_group;
mod pod;
mod pool;
mod pull_secret;
mod saved_object;
mod service;
mod signing_request;
mod webhook;

use super::Declaration;

macro_rules! kinds {
    ($($module:ident: $($kind:ident),+;)*) => {
        $(pub use self::$module::*;)*

        /// Every kind, in the order in which a scan reads them.
        pub const KINDS: &[Declaration] = &[$($(Declaration::of::<$kind>()),+),*];
    };
}

kinds! {
    cluster_version: ClusterVersion;
    // Before the nodes, so that a node's annotation is never older than its group's content.
    node_group: NodeGroup;
    node: Node;
    admin_gates: AdminGates;
    api_request_count: DeprecatedApi;
    api_service: UnavailableApi;
    bootstrap_token: BootstrapToken;
    budget: Budget;
    certificate_secret: CertificateSecret;
    client_ca: ClientCa;
    cluster_operator: ClusterOperator;
    daemon_set: DaemonSet;
    endpoints: Endpoints;
    installed_operator: InstalledOperator;
    machine: Machine;
    machine_config: MachineConfig;
    namespace: Namespace;
    pod: Pod;
    pool: Pool;
    pull_secret: PullSecret;
    saved_object: SavedObject;
    service: Service;
    signing_request: SigningRequest;
    webhook: MutatingWebhooks, ValidatingWebhooks;
}
