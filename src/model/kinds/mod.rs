//! One file for each kind of API object. `CONTRIBUTING.md` says how to add one.

mod admin_gates;
mod api_request_count;
mod api_service;
mod attachment;
mod bootstrap_token;
mod budget;
mod catalog_source;
mod certificate_secret;
mod client_ca;
mod cluster_operator;
mod cluster_version;
mod daemon_set;
mod endpoints;
mod health_check;
mod install_plan;
mod installed_operator;
mod machine;
mod machine_config;
mod namespace;
mod node;
mod node_group;
mod operator_config;
mod operator_hub;
mod pod;
mod pool;
mod published_certificates;
mod pull_secret;
mod reservation;
mod router;
mod saved_object;
mod service;
mod signing_request;
mod subscription;
mod version_operator;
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
    attachment: UnsettledAttachment;
    bootstrap_token: BootstrapToken;
    budget: Budget;
    catalog_source: CatalogSource;
    certificate_secret: CertificateSecret;
    client_ca: ClientCa;
    cluster_operator: ClusterOperator;
    daemon_set: DaemonSet;
    endpoints: Endpoints;
    health_check: MachineHealthCheck;
    install_plan: InstallPlan;
    installed_operator: InstalledOperator;
    machine: Machine;
    machine_config: MachineConfig;
    namespace: Namespace;
    operator_config: ApiServerConfig, AuthenticationConfig, CloudCredentialConfig, ConsoleConfig,
        ControllerManagerConfig, EtcdConfig, NetworkConfig, OpenShiftApiConfig,
        OpenShiftControllersConfig, SchedulerConfig;
    operator_hub: OperatorHub;
    pod: Pod;
    pool: Pool;
    published_certificates: PublishedBundle, TlsSecret;
    pull_secret: PullSecret;
    reservation: Reservation;
    router: Router;
    saved_object: SavedObject;
    service: Service;
    signing_request: SigningRequest;
    subscription: Subscription;
    version_operator: VersionOperator;
    webhook: MutatingWebhooks, ValidatingWebhooks;
}
