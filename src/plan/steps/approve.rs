//! Approves a certificate signing request. By hand, a person verifies the request.

use std::{collections::BTreeSet, fmt};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{Applicant, NODES_GROUP, Purpose, SigningRequest},
    plan::{
        Risk,
        by_hand::{Commands, Function, RunbookWriter},
    },
};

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
    /// The request that the kubelet is about to make. It is not one of `earlier`.
    Next {
        earlier: BTreeSet<String>,
        /// The kubelet may not make a request, and that is not a failure.
        is_optional: bool,
    },
}

impl Approval {
    /// `requests` lists every request that exists now.
    pub fn of_next(
        applicant: Applicant,
        purpose: Purpose,
        requests: &[&SigningRequest],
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

impl StepKind for Approval {
    fn risk(&self) -> Risk {
        Risk::Irreversible
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Impossible(
            "An approval cannot be undone, and OpenShift cannot revoke a certificate.",
        )
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { applicant, purpose, request } = self;
        let name = match request {
            Wanted::Named(name) => name,
            Wanted::Next { .. } => "",
        };
        let names = match purpose {
            Purpose::Client => "It has no DNS name or address.",
            Purpose::Serving => "Its names and addresses are the node's own.",
        };
        let note = format!(
            "Say yes only if all this holds. The requestor is {}. The usages are {} and key \
             usages alone. The subject is O={NODES_GROUP}, CN={}. {names}",
            applicant.requestors(*purpose).iter().join(" or "),
            purpose.usage(),
            applicant.user(),
        );
        Commands { note: Some(note), ..Commands::new(writer.call(None, &APPROVE, [name]), None) }
    }
}

/// `approve NAME`. With an empty name, it asks for one.
const APPROVE: Function = Function::new(
    r#"
approve() {
  name=$1
  [[ $name ]] || { oc get certificatesigningrequests; read -rp 'The name of the new request, or nothing: ' name </dev/tty; }
  [[ $name ]] || return 0
  oc get "certificatesigningrequest/$name" -o go-template='Requestor: {{.spec.username}}{{"\n"}}Usages: {{.spec.usages}}{{"\n"}}'
  oc get "certificatesigningrequest/$name" -o go-template='{{.spec.request}}' | base64 -d |
    openssl req -noout -text | grep -E 'Subject:|DNS:|IP Address:'
  read -rp 'Approve it for good? [yes/no] ' answer </dev/tty
  [[ $answer == yes ]] || stop "it is not approved"
  oc adm certificate approve -- "$name"
}
"#,
);
