//! What a sosreport cannot show of its host.

use super::{Aspect, Cx, Gap, Need};

impl Cx<'_> {
    /// Says in each gap what sos does not collect, and adds those of the facts that it has in part.
    pub(super) fn with_sosreport_gaps(self, need: Need, mut gaps: Vec<Gap>) -> Vec<Gap> {
        let hosts = self.hosts().iter().filter(|host| host.is_from_sosreport);
        for host in hosts {
            let reason = format!("its sosreport lacks {}", missing_for(need));
            let (named, unnamed) =
                (Gap::left_out(host.subject(), reason), Gap::not_collected(host.subject().into()));
            match gaps.iter_mut().find(|gap| **gap == unnamed) {
                Some(gap) => *gap = named,
                None if matches!(need, Need::Services | Need::Certificates) => gaps.push(named),
                None => {}
            }
        }
        gaps
    }
}

fn missing_for(need: Need) -> &'static str {
    match need {
        Need::Services => "the API's health, and whether each service has loaded its files",
        Need::Certificates => "keys, the masters' kubeconfigs and the rotated certificates",
        Need::NodeCredentials => "the kubelet's kubeconfig or its rotated certificate",
        Need::Signers => "the CA's key and serial number",
        Need::EtcdReach => "a test of the connections to etcd",
        Need::CalicoSetup => "NetworkManager's conf.d",
        Need::InstalledRelease => "the list of packages",
        Need::System(Aspect::Boot) => "the boot id",
        Need::System(Aspect::Dns) => {
            "resolv.conf, the routes or NetworkManager's dispatcher scripts"
        }
        Need::System(Aspect::Overlay) => "the interfaces or the output of iptables-save",
        Need::System(Aspect::Leases | Aspect::CniFiles) => "the files of CNI",
        Need::System(Aspect::RegistryCa) => "/etc/docker/certs.d",
        Need::System(Aspect::EtcdDatabase) => "the size of etcd's database",
        Need::System(Aspect::Packages) => "the packages that yum offers",
        Need::System(Aspect::OwnName | Aspect::Joining | Aspect::EtcdLookups | Aspect::ApiUrl) => {
            "tests of names and connections"
        }
        _ => "files that these checks read",
    }
}
