//! Restarts a controller's pod by deleting it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::ObjectRef,
    plan::{
        Risk,
        by_hand::{Commands, RunbookWriter, Script, Shell, object::arguments},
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

    fn by_hand(&self, _: &mut RunbookWriter) -> Commands {
        let script = Script::new().set_list("pod", arguments(&self.pod)).then(DELETE);
        Commands {
            run: script.on(&Shell::Bastion),
            note: Some(NOTE.to_owned()),
            ..Commands::default()
        }
    }
}

const DELETE: &str = r#"oc delete "${pod[@]}" --ignore-not-found"#;
const NOTE: &str =
    "Its controller replaces it under another name. On the way back, delete that pod instead.";
