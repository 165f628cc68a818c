//! The installer's health checks of a host's disks, memory and Docker storage.

#[cfg(test)]
mod tests;
mod thresholds;

use itertools::Itertools;

use self::thresholds::*;
use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{
        Aspect, CRIO_ONLY_VARIABLE, Cx, DISABLED_CHECKS_VARIABLE, DockerStorage, HealthCheck, Host,
        Need, Resources, Role, Unknown,
    },
};

const GB: f64 = 1e9;
const GIB: f64 = (1 << 30) as f64;
const ETCD_DATA: &str = "/var/lib/etcd";

pub struct PreflightHostResources;

impl Check for PreflightHostResources {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Resources)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(DISABLED_CHECKS_VARIABLE),
            Need::Variable(DISK_VARIABLE),
            Need::Variable(MEMORY_VARIABLE),
            Need::Variable(POOL_DATA.0),
            Need::Variable(POOL_METADATA.0),
            Need::Variable(OVERLAY.0),
            Need::Variable(ETCD_VOLUME.0),
            Need::Variable(CRIO_ONLY_VARIABLE),
        ]
    }

    fn can_judge(&self, cx: Cx) -> bool {
        cx.hosts_concerned_by(Aspect::Resources).next().is_some()
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.hosts_concerned_by(Aspect::Resources).filter_map(|it| finding(cx, it)).collect())
    }
}

struct Shortfall {
    check: HealthCheck,
    text: String,
    /// It is about how Docker is set up, and not about running out of something.
    is_unsupported: bool,
}

impl Shortfall {
    fn of(check: HealthCheck, text: String) -> Self {
        Self { check, text, is_unsupported: false }
    }

    /// An upgrade runs only the checks of disk and memory.
    fn severity(&self, host: &Host) -> Severity {
        match self.check {
            _ if host.system.is_new => Severity::Critical,
            HealthCheck::Disk | HealthCheck::Memory => Severity::Critical,
            _ if self.is_unsupported => Severity::Info,
            _ => Severity::Warning,
        }
    }
}

fn finding(cx: Cx, host: &Host) -> Option<Finding> {
    let (resources, limits) = (host.system.resources.known()?, Thresholds { cx, host });
    let docker = resources.docker.known().filter(|_| host.is(Role::Node));
    let shortfalls = (disks(resources, limits))
        .chain(memory(resources, limits))
        .chain(docker.and_then(unsupported_storage))
        .chain(docker.into_iter().flat_map(|docker| full_storage(docker, resources, limits)))
        .chain(etcd_volume(resources, limits))
        .filter(|shortfall| !cx.disables(host, shortfall.check))
        .collect_vec();
    let severity = shortfalls.iter().map(|shortfall| shortfall.severity(host)).max()?;
    let checks = shortfalls.iter().map(|shortfall| shortfall.check.name()).unique().join(", ");
    let occasion = if host.system.is_new { "an install" } else { "an upgrade" };
    let summary = format!("falls short of the installer's {checks} for {occasion}");
    let evidence = shortfalls.into_iter().map(|it| Evidence::new(host.subject(), it.text));
    Some(Finding::new(host.subject(), summary).with(evidence).at_most(severity))
}

fn disks(resources: &Resources, limits: Thresholds) -> impl Iterator<Item = Shortfall> {
    DISKS.iter().filter_map(move |disk| {
        let (free, least) =
            (resources.available_under(disk.path)? as f64 / GB, limits.disk_gb(disk));
        let text = format!("{} has {free:.1} GB free, and needs {least}", disk.path);
        (free < least).then(|| Shortfall::of(HealthCheck::Disk, text))
    })
}

fn memory(resources: &Resources, limits: Thresholds) -> Option<Shortfall> {
    let (total, least) = (resources.memory as f64 / GIB, limits.memory_gib());
    let text = format!("it has {total:.1} GiB of memory, and needs {least}");
    (total + MEMORY_ALLOWANCE_GIB < least).then(|| Shortfall::of(HealthCheck::Memory, text))
}

fn unsupported_storage(docker: &DockerStorage) -> Option<Shortfall> {
    let DockerStorage { driver, backing_filesystem, .. } = docker;
    let is_too_old = |kernel: &&String| {
        let numbers =
            kernel.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<u32>().ok());
        numbers.lt(FIRST_OVERLAY_KERNEL)
    };
    let text = if !STORAGE_DRIVERS.contains(&driver.as_str()) {
        format!("Docker's storage driver is {driver}")
    } else if !driver.starts_with("overlay") {
        docker.is_on_loopback.then(|| "Docker's devicemapper is on a loop device".to_owned())?
    } else if backing_filesystem != OVERLAY_FILESYSTEM {
        format!("Docker's {driver} is on {backing_filesystem}, and needs {OVERLAY_FILESYSTEM}")
    } else {
        let kernel = docker.kernel.as_ref().filter(is_too_old)?;
        format!("Docker's {driver} needs a newer kernel than {kernel}")
    };
    Some(Shortfall { check: HealthCheck::DockerStorage, text, is_unsupported: true })
}

fn full_storage(
    docker: &DockerStorage,
    resources: &Resources,
    limits: Thresholds,
) -> Vec<Shortfall> {
    let pool = docker.thin_pool.iter().flat_map(|pool| {
        [
            ("Docker's thin pool", pool.data.percent(), POOL_DATA),
            ("the metadata of Docker's thin pool", pool.metadata.percent(), POOL_METADATA),
        ]
    });
    let overlay = resources.filesystem_of(&format!("{}/{}", docker.root, docker.driver));
    let overlay = overlay.filter(|_| docker.driver.starts_with("overlay"));
    let all = pool.chain(overlay.map(|it| ("Docker's file system", it.used_percent(), OVERLAY)));
    let texts =
        all.filter_map(|(what, used, fullness)| too_full(what, used, limits.percent(fullness)));
    texts.map(|text| Shortfall::of(HealthCheck::DockerStorage, text)).collect()
}

fn etcd_volume(resources: &Resources, limits: Thresholds) -> Option<Shortfall> {
    let database = limits.host.system.etcd_database.known();
    let default = limits.host.is(Role::Etcd).then_some(ETCD_DATA);
    let filesystem =
        resources.filesystem_of(database.map(|it| it.data_dir.as_str()).or(default)?)?;
    let text =
        too_full("etcd's file system", filesystem.used_percent(), limits.percent(ETCD_VOLUME));
    Some(Shortfall::of(HealthCheck::EtcdVolume, text?))
}

fn too_full(what: &str, used: f64, most: f64) -> Option<String> {
    (used > most).then(|| format!("{what} is {used:.1}% used, and the limit is {most}%"))
}
