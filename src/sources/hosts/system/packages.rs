//! What the installer demands of a distribution: its packages and SELinux.

use itertools::Itertools;

use crate::{
    access::Probe,
    formats::env_file,
    model::{Fact, NODE_UNITS, Package, SELINUX_CONFIG, Selinux},
    sources::hosts::reader::Reader,
};

/// The node's package has the name of its unit. Absent without yum, as on Atomic Host.
pub fn read(reader: &Reader) -> Fact<Vec<Package>> {
    match reader.probe(Probe::Packages(NODE_UNITS.map(str::to_owned).into())) {
        Fact::Unknown(error) if error.contains("No matching Packages") => Fact::Known(Vec::new()),
        Fact::Unknown(error) => Fact::Unknown(format!(
            "yum cannot list packages from its cache ({error}); run `yum makecache` there"
        )),
        listing => listing.map(|listing| parse(&listing)),
    }
}

/// By words, since yum wraps its long lines.
fn parse(listing: &str) -> Vec<Package> {
    let package = |(first, second): (&str, &str)| {
        let (name, _architecture) = first.rsplit_once('.')?;
        let without_epoch = second.rsplit(':').next()?;
        NODE_UNITS
            .contains(&name)
            .then(|| Package { name: name.to_owned(), version: without_epoch.to_owned() })
    };
    listing.split_whitespace().tuple_windows().filter_map(package).dedup().collect()
}

pub fn read_selinux(reader: &Reader) -> Fact<Selinux> {
    let enforce = reader.file("/sys/fs/selinux/enforce").optional();
    enforce.zip(reader.file(SELINUX_CONFIG).optional()).map(|(enforce, config)| {
        let mode = match enforce.as_deref().map(str::trim) {
            None => "disabled",
            Some("1") => "enforcing",
            Some(_) => "permissive",
        };
        let policy = config.as_deref().and_then(|config| env_file::get(config, "SELINUXTYPE"));
        Selinux {
            mode: mode.to_owned(),
            policy: policy.map_or("targeted", |it| it.value).to_owned(),
        }
    })
}
