//! Memory, disks and what fills them. Sizes are in bytes.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::Fact;

pub const ETCD_CONFIG_PATH: &str = "/etc/etcd/etcd.conf";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub memory: u64,
    pub filesystems: Vec<Filesystem>,
    /// Absent where Docker does not run, or its storage is not to be checked.
    pub docker: Fact<DockerStorage>,
}

impl Resources {
    pub fn filesystem_of(&self, path: &str) -> Option<&Filesystem> {
        let holding = self.filesystems.iter().filter(|it| Path::new(path).starts_with(&it.mount));
        holding.max_by_key(|it| it.mount.len())
    }

    /// As the installer counts: on the path's file system, and on all that are mounted below it.
    pub fn available_under(&self, path: &str) -> Option<u64> {
        let is_below =
            |it: &&Filesystem| it.mount != path && Path::new(&it.mount).starts_with(path);
        let all = self.filesystems.iter().filter(is_below).chain([self.filesystem_of(path)?]);
        Some(all.fold(0, |sum, it| it.available.saturating_add(sum)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filesystem {
    pub mount: String,
    pub size: u64,
    pub available: u64,
    pub inodes_used_percent: Option<u8>,
}

impl Filesystem {
    pub fn used_percent(&self) -> f64 {
        Usage { used: self.size.saturating_sub(self.available), size: self.size }.percent()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DockerStorage {
    pub driver: String,
    pub root: String,
    pub backing_filesystem: String,
    pub is_on_loopback: bool,
    /// Only on RHEL and CentOS.
    pub kernel: Option<String>,
    pub thin_pool: Option<ThinPool>,
}

/// Each size includes the free space of the volume group, into which the pool grows by itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ThinPool {
    pub data: Usage,
    pub metadata: Usage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub used: u64,
    pub size: u64,
}

impl Usage {
    pub fn percent(self) -> f64 {
        100.0 * self.used as f64 / self.size.max(1) as f64
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EtcdDatabase {
    pub data_dir: String,
    pub of_quota: Usage,
    /// `None` where etcd's own default applies.
    pub quota_line: Option<usize>,
}

impl EtcdDatabase {
    pub fn path_in(data_dir: &str) -> String {
        format!("{}/member/snap/db", data_dir.trim_end_matches('/'))
    }
}
