//! etcd on hosts of its own.

mod host_in_nodes;
mod quota_exceeded;
#[cfg(test)]
mod tests;
mod unreachable;

pub use self::{
    host_in_nodes::{EtcdHostInNodes, is_misplaced_etcd_host},
    quota_exceeded::EtcdQuotaExceeded,
    unreachable::EtcdUnreachable,
};
