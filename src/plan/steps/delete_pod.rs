//! Restarts a controller's pod by deleting it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Risk,
        by_hand::{Commands, RunbookWriter, common::DELETE_POD, object::arguments},
    },
};

/// The controller creates a new pod with another name, so no copy of this one is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeletePod {
    pub pod: ObjectRef,
    /// The node that the pod runs on.
    pub node: String,
}

impl fmt::Display for DeletePod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "restart {}", self.pod)
    }
}

impl StepKind for DeletePod {
    fn risk(&self) -> Risk {
        Risk::Disruptive
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Service { host: &self.node, name: self.pod.to_string() }, Target::Api]
    }

    fn reverse(&self) -> Reverse {
        Reverse::RunAgain
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let note = "Its controller replaces the pod under another name. On the way back, delete that pod instead.";
        let run = writer.call(None, &DELETE_POD, arguments(&self.pod));
        Commands { note: Some(note.to_owned()), ..Commands::new(run, None) }
    }
}
