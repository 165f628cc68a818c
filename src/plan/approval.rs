use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};

use crate::model::{Applicant, Purpose, SigningRequest};

/// Approves one certificate signing request, if it passes [`Applicant::vet`] at that moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub applicant: Applicant,
    pub purpose: Purpose,
    pub request: Wanted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Named(String),
    /// The one that the kubelet is about to make, and so none of the `earlier` ones.
    Next {
        earlier: BTreeSet<String>,
        /// The kubelet may have no need of one.
        is_optional: bool,
    },
}

impl Approval {
    /// `requests` are all that there are now.
    pub fn of_next(
        applicant: Applicant,
        purpose: Purpose,
        requests: &[SigningRequest],
        is_optional: bool,
    ) -> Self {
        let own = requests.iter().filter(|it| it.node() == Some(&applicant.name));
        let earlier = own.map(|request| request.name.clone()).collect();
        Self { applicant, purpose, request: Wanted::Next { earlier, is_optional } }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.request, Wanted::Next { is_optional: true, .. })
    }

    pub fn means(&self, request: &SigningRequest) -> bool {
        let is_wanted = match &self.request {
            Wanted::Named(name) => *name == request.name,
            Wanted::Next { earlier, .. } => !earlier.contains(&request.name),
        };
        is_wanted
            && request.node() == Some(&self.applicant.name)
            && request.purpose() == Some(self.purpose)
    }
}

impl fmt::Display for Approval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { applicant: Applicant { name: node, .. }, purpose, request } = self;
        match request {
            Wanted::Named(name) => write!(f, "approve {name}, the {purpose} request of {node}"),
            Wanted::Next { is_optional, .. } => {
                let proviso = if *is_optional { ", if it makes one" } else { "" };
                write!(f, "verify and approve the next {purpose} request of {node}{proviso}")
            }
        }
    }
}
