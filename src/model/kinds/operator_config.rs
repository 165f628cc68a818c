//! The settings of OpenShift's own operators. Each has a kind of its own, with the same fields.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{
    ClusterOperator, Conditions, Cx, Gathered, Kind, ObjectRef, Query, RawObject, Resource, Scope,
    StatusCondition, Unknown, quotable,
};

const NAME: &str = "cluster";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OperatorConfig {
    pub object: ObjectRef,
    /// The name of its ClusterOperator.
    pub operator: String,
    pub is_unmanaged: bool,
    /// The status is older than the last change of the `spec`.
    pub is_unobserved: bool,
    /// The top keys of `unsupportedConfigOverrides`. The values may be secret.
    pub overridden: Vec<String>,
    /// Of an operator of static pods.
    pub latest_revision: i32,
    pub masters: Vec<MasterRevision>,
    /// Only those about the rollout of static pods.
    pub conditions: Conditions,
}

/// The aliases are the API's names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MasterRevision {
    #[serde(alias = "nodeName")]
    pub node: String,
    #[serde(alias = "currentRevision")]
    pub current: i32,
    #[serde(alias = "lastFailedRevisionErrors")]
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config<const OPERATOR: usize>(pub OperatorConfig);

macro_rules! operators {
    ($($position:literal $alias:ident: $operator:literal, $kind:literal, $plural:literal;)*) => {
        $(pub type $alias = Config<$position>;)*

        const OPERATORS: &[(&str, &str, &str)] = &[$(($operator, $kind, $plural)),*];

        impl OperatorConfig {
            /// `None` for an operator whose settings are not read.
            pub fn query_of(operator: &str) -> Option<Query> {
                match operator {
                    $($operator => Some($alias::query(Scope::object(&$alias::named(NAME)))),)*
                    _ => None,
                }
            }
        }

        impl<'a> Cx<'a> {
            pub fn operator_config(self, operator: &str) -> Result<Option<&'a OperatorConfig>, Unknown> {
                Ok(match operator {
                    $($operator => self.get::<$alias>(NAME)?.map(|it| &it.0),)*
                    _ => None,
                })
            }
        }
    };
}

operators! {
    0 EtcdConfig: "etcd", "Etcd", "etcds";
    1 ApiServerConfig: "kube-apiserver", "KubeAPIServer", "kubeapiservers";
    2 ControllerManagerConfig: "kube-controller-manager", "KubeControllerManager", "kubecontrollermanagers";
    3 SchedulerConfig: "kube-scheduler", "KubeScheduler", "kubeschedulers";
    4 AuthenticationConfig: "authentication", "Authentication", "authentications";
    5 CloudCredentialConfig: "cloud-credential", "CloudCredential", "cloudcredentials";
    6 ConsoleConfig: "console", "Console", "consoles";
    7 NetworkConfig: "network", "Network", "networks";
    8 OpenShiftApiConfig: "openshift-apiserver", "OpenShiftAPIServer", "openshiftapiservers";
    9 OpenShiftControllersConfig: "openshift-controller-manager", "OpenShiftControllerManager", "openshiftcontrollermanagers";
}

impl OperatorConfig {
    pub fn masters_behind(&self) -> impl Iterator<Item = &MasterRevision> {
        self.masters.iter().filter(|master| master.current < self.latest_revision)
    }
}

impl<'a> Cx<'a> {
    /// Those that were read, of the operators that the cluster has.
    pub fn operator_configs(self) -> impl Iterator<Item = &'a OperatorConfig> {
        self.seen::<ClusterOperator>().filter_map(move |it| self.operator_config(&it.name).ok()?)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigSpec {
    management_state: String,
    unsupported_config_overrides: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigStatus {
    observed_generation: Option<i64>,
    latest_available_revision: i32,
    node_statuses: Vec<MasterRevision>,
    conditions: Vec<StatusCondition>,
}

impl<const OPERATOR: usize> Kind for Config<OPERATOR> {
    const RESOURCE: Resource = Resource {
        group: "operator.openshift.io",
        versions: &["v1"],
        kind: OPERATORS[OPERATOR].1,
        plural: OPERATORS[OPERATOR].2,
        is_namespaced: false,
    };
    const SUBJECT: Option<&'static str> = Some("operators' settings");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<ConfigSpec, ConfigStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, mut status) = (raw.spec.unwrap_or_default(), raw.status.unwrap_or_default());
        let overrides = spec.unsupported_config_overrides.as_object().into_iter();
        status.conditions.retain(|it| it.kind.starts_with("NodeInstaller"));
        for master in &mut status.node_statuses {
            master.errors = master.errors.iter().take(1).map(|it| quotable(it)).collect_vec();
        }
        Some(Self(OperatorConfig {
            object,
            operator: OPERATORS[OPERATOR].0.to_owned(),
            is_unmanaged: spec.management_state == "Unmanaged",
            is_unobserved: status
                .observed_generation
                .is_some_and(|it| Some(it) < raw.metadata.generation),
            overridden: overrides.flat_map(|it| it.keys().cloned()).collect(),
            latest_revision: status.latest_available_revision,
            masters: status.node_statuses,
            conditions: Conditions::masked(Some(status.conditions)),
        }))
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
