//! Name resolution, proxies and the pod network.

mod cluster_dns;
mod cni_config;
mod ipam_leak;
mod network_manager;
mod no_proxy;
mod service_catalog;
#[cfg(test)]
mod tests;
mod vxlan;

pub use self::{
    cluster_dns::ClusterDnsSearchMissing, cni_config::CniConfigMissing, ipam_leak::SdnIpamLeak,
    network_manager::NetworkManagerDnsNotManaged, no_proxy::ProxyNoProxyIncomplete,
    service_catalog::ServiceCatalogUnhealthy, vxlan::SdnVxlanOrMtu,
};
