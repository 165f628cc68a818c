use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Cx, Filesystem, Host, Kind, Need, Node, Unknown},
};

/// Where the kubelet and the runtimes keep volumes, logs and images, in OpenShift 3 and 4.
const WATCHED: [&str; 5] = [
    "/var/lib/origin/openshift.local.volumes",
    "/var/lib/kubelet",
    "/var/lib/docker",
    "/var/lib/containers",
    "/var/log",
];

pub struct NodeDiskPressure;

impl Check for NodeDiskPressure {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::System(Aspect::PressedDisks)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.seen::<Node>().filter_map(|node| finding(cx, node)).collect())
    }
}

fn finding(cx: Cx, node: &Node) -> Option<Finding> {
    let condition = format!("DiskPressure since {}", node.disk_pressure_since?);
    let finding =
        Finding::new(&node.name, "is short of disk, so it evicts pods and takes no new ones")
            .with([Evidence::new(Node::named(&node.name), condition)])
            .with(cx.host(&node.name).and_then(usage).into_iter().flatten());
    Some(finding.advising("Remove dead containers and unused images, or grow the volume."))
}

fn usage(host: &Host) -> Option<Vec<Evidence>> {
    let resources = host.system.resources.known()?;
    let docker = resources.docker.known();
    let paths = WATCHED.into_iter().chain(docker.map(|docker| docker.root.as_str()));
    let filesystems = paths.filter_map(|path| resources.filesystem_of(path));
    let describe = |it: &Filesystem| {
        let inodes =
            it.inodes_used_percent.map(|percent| format!(", and {percent}% of its inodes"));
        let text = format!("{:.0}% used{}", it.used_percent(), inodes.unwrap_or_default());
        Evidence::in_file(host, &it.mount, text)
    };
    let pool = docker.and_then(|docker| docker.thin_pool.as_ref()).map(|pool| {
        let (data, metadata) = (pool.data.percent(), pool.metadata.percent());
        let text =
            format!("Docker's thin pool is {data:.0}% used, and {metadata:.0}% of its metadata");
        Evidence::new(host.subject(), text)
    });
    Some(filesystems.unique_by(|it| &it.mount).map(describe).chain(pool).collect())
}
