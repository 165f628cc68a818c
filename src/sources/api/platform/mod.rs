//! OpenShift 4's own resources.

mod pools;
mod readiness;
mod status;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;

pub use self::pools::RolloutAnnotations;
use crate::{
    access::{Api, ApiError},
    model::{ClusterVersion, Fact, Need, Node, Part, Platform},
};

/// Absent unless this is OpenShift 4.
pub fn read_version(api: &dyn Api) -> Fact<ClusterVersion> {
    let object = api.get::<versions::VersionObject>(&ClusterVersion::object().path());
    Fact::from(object).map(ClusterVersion::from)
}

pub fn read_platform(
    api: &dyn Api,
    needs: &BTreeSet<Need>,
    version: Fact<ClusterVersion>,
    nodes: &Fact<BTreeMap<String, Node>>,
) -> Platform {
    let reading = Reading { api, needs };
    let nodes: Vec<_> = nodes.known().into_iter().flat_map(BTreeMap::values).collect();
    let pools = reading.part(Part::Pools, |api| pools::read(api, &nodes));
    Platform {
        version,
        operators: reading.part(Part::Operators, versions::read_operators),
        rendered_configs: reading.part(Part::RenderedConfigs, |api| {
            // Under a hosted control plane, nodes have the annotations and there are no such objects.
            if pools.is_absent() {
                return Ok(None);
            }
            pools::look_for_configs(api, &nodes, pools.known().map_or(&[], Vec::as_slice))
        }),
        pools,
        admin_gates: reading.part(Part::AdminGates, readiness::read_gates),
        deprecated_apis: reading.part(Part::DeprecatedApis, readiness::read_deprecated_apis),
        installed_operators: reading.part(Part::InstalledOperators, readiness::read_installed),
    }
}

/// `None` where the cluster has no such resource, as one with a hosted control plane has no pools.
type Read<T> = Result<Option<T>, ApiError>;

struct Reading<'a> {
    api: &'a dyn Api,
    needs: &'a BTreeSet<Need>,
}

impl Reading<'_> {
    fn part<T>(&self, part: Part, read: impl FnOnce(&dyn Api) -> Read<T>) -> Fact<T> {
        if self.needs.contains(&Need::Platform(part)) {
            read(self.api).into()
        } else {
            Fact::NotCollected
        }
    }
}

/// The objects of a list that are of interest.
fn list_some<T: DeserializeOwned, U>(
    api: &dyn Api,
    path: &str,
    filters: &[(&str, &str)],
) -> Read<Vec<U>>
where
    Option<U>: From<T>,
{
    Ok(api.list::<T, Option<U>>(path, filters)?.map(|all| all.into_iter().flatten().collect()))
}
