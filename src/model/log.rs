//! What is kept of a log: its failures and the messages that match a signature, masked.

use serde::{Deserialize, Serialize};

use super::{Facts, SourceState};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LogFacts {
    pub name: String,
    pub lines: usize,
    /// In the order of the log.
    pub hits: Vec<LogHit>,
    /// How many messages came after their class had reached its limit.
    pub left_out: usize,
}

/// The first of the messages that say the same of the same hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogHit {
    pub line: usize,
    pub text: String,
    pub times: usize,
    #[serde(flatten)]
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meaning {
    /// The Ansible task that failed.
    pub task: Option<String>,
    /// The hosts that failed it, or the one that wrote the journal line.
    pub reporters: Vec<String>,
    /// The first that fits the release and the inventory names the class.
    pub candidates: Vec<Candidate>,
}

/// A signature that a message matched. It is copied here, so a snapshot outlives the signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    /// Empty if the message does not say whom it is about.
    pub hosts: Vec<String>,
    pub confirmed: bool,
    pub summary: Option<String>,
    pub advice: Option<String>,
    pub when: Option<When>,
}

/// What a signature can ask for beyond a regular expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// The captures `host` and `other` differ, and only in letter case.
    NamesDifferByCase,
    /// The blamed host runs etcd and is no master.
    DedicatedEtcdHost,
}

impl Facts {
    pub fn add_logs(&mut self, logs: Vec<LogFacts>) {
        if logs.is_empty() {
            return;
        }
        self.logs.extend(logs);
        self.sources.logs = match self.logs.iter().find(|log| log.lines == 0) {
            Some(LogFacts { name, .. }) => {
                SourceState::Failed(format!("{name} is empty; check the command that wrote it"))
            }
            None => {
                let names: Vec<_> = self.logs.iter().map(LogFacts::description).collect();
                SourceState::Read(names.join(", "))
            }
        };
    }
}

impl LogFacts {
    fn description(&self) -> String {
        match self.left_out {
            0 => self.name.clone(),
            count => format!("{} ({count} messages past the limit left out)", self.name),
        }
    }
}
