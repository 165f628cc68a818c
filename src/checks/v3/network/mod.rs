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

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("cluster-dns-search-missing", &cluster_dns::ClusterDnsSearchMissing),
    ("cni-config-missing", &cni_config::CniConfigMissing),
    ("networkmanager-dns-not-managed", &network_manager::NetworkManagerDnsNotManaged),
    ("proxy-no-proxy-incomplete", &no_proxy::ProxyNoProxyIncomplete),
    ("sdn-ipam-leak", &ipam_leak::SdnIpamLeak),
    ("sdn-vxlan-or-mtu", &vxlan::SdnVxlanOrMtu),
    ("service-catalog-unhealthy", &service_catalog::ServiceCatalogUnhealthy),
];
