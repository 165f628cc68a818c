//! etcd on hosts of its own.

mod host_in_nodes;
mod quota_exceeded;
mod storage_backend;
#[cfg(test)]
mod tests;
mod unreachable;

pub use self::host_in_nodes::is_misplaced_etcd_host;

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("control-plane-etcd-unreachable", &unreachable::EtcdUnreachable),
    ("etcd-host-in-nodes", &host_in_nodes::EtcdHostInNodes),
    ("etcd-quota-exceeded", &quota_exceeded::EtcdQuotaExceeded),
    ("etcd-storage-not-v3", &storage_backend::StorageNotV3),
];
