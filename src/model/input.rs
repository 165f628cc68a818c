//! What each PATH of the command line, and each file in it, was taken for.

use serde::{Deserialize, Serialize};

use super::{Facts, Gap, Source};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// A file in an archive is named as if the archive were a folder.
    pub path: String,
    pub kind: InputKind,
    pub read: bool,
    /// What it is and, if it was not read, why. It never quotes the file.
    pub description: String,
    /// It makes the scan incomplete.
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Log,
    Inventory,
    Variables,
    MasterConfig,
    NodeConfig,
    OtherConfig,
    OcOutput,
    Snapshot,
    MustGather,
    Insights,
    Sosreport,
    Kubeconfig,
    PrivateKey,
    /// Also a kind that only a newer release knows.
    #[serde(other)]
    Other,
}

impl Facts {
    /// Whether a command with the same sources could change the cluster.
    pub fn is_live(&self) -> bool {
        self.sources.snapshot.is_none() && self.inputs.is_empty()
    }

    pub fn has_files_of_openshift_3(&self) -> bool {
        let has_saved_objects = !self.is_live() && self.source_gap(Source::Api).is_none();
        self.has_only_config_files || (has_saved_objects && !self.cluster.is_openshift_4)
    }

    pub fn input_gaps(&self) -> impl Iterator<Item = Gap> {
        let failed = self.inputs.iter().filter(|input| input.failed);
        failed.map(|input| Gap::failure(&input.path, &input.description))
    }

    /// A host's files do not tell which other hosts there are.
    pub(super) fn other_hosts_gap(&self) -> Option<Gap> {
        let reason = match self.hosts().iter().any(|host| host.is_from_sosreport) {
            true => {
                "only the hosts with a sosreport were read; pass the inventory to see who is missing"
            }
            false => "only config files were given; add the hosts with -i or --master",
        };
        self.has_only_config_files.then(|| Gap::left_out("other hosts", reason))
    }
}
