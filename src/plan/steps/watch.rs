//! Follows an operator of OpenShift 4 until it reports that it has acted on a change.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::shell,
    model::{
        ClusterOperator, ClusterVersion, Goal, Kind, Node, OperatorConfig, Pool, VersionOperator,
    },
    plan::{
        Action, Risk, Step,
        by_hand::{Commands, Function, RunbookWriter, object::arguments},
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    pub goal: Goal,
}

impl From<Goal> for Step {
    fn from(goal: Goal) -> Self {
        Action::Watch(Watch { goal }).into()
    }
}

impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wait until {}", self.goal)
    }
}

impl StepKind for Watch {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        Vec::new()
    }

    fn reverse(&self) -> Reverse {
        Reverse::NotNeeded
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let mut until = |object, test: &str, template: &str| {
            writer.call(
                None,
                &UNTIL,
                [&[test.to_owned(), template.to_owned()], &arguments(&object)[..]].concat(),
            )
        };
        let condition = |kind: &str, field: &str| {
            format!(r#"{{.status.conditions[?(@.type=="{kind}")].{field}}}"#)
        };
        let run = match &self.goal {
            Goal::PoolUpdated { pool, replacing } => {
                let is_new = replacing.iter().map(|old| format!(" && $1 != {}", shell::quote(old)));
                let test = format!("$1 == \"$2\" && $3 == True{}", is_new.collect::<String>());
                let configs = "{.spec.configuration.name} {.status.configuration.name}";
                until(
                    Pool::named(pool),
                    &test,
                    &format!("{configs} {}", condition("Updated", "status")),
                )
            }
            Goal::NodeUpdated(node) => {
                let state = r"{.metadata.annotations.machineconfiguration\.openshift\.io/state}";
                until(
                    Node::named(node),
                    "$* == 'Done True'",
                    &format!("{state} {}", condition("Ready", "status")),
                )
            }
            Goal::RevisionRolledOut { operator, after } => {
                let config = OperatorConfig::query_of(operator)
                    .map(|it| it.kind.resource.object(None, "cluster"));
                let test = format!(r#"$1 -gt {after} && $(printf '%s\n' "$@" | sort -u) == "$1""#);
                let revisions =
                    "{.status.latestAvailableRevision} {.status.nodeStatuses[*].currentRevision}";
                until(config.unwrap_or_default(), &test, revisions)
            }
            Goal::OperatorHealthy(name) => {
                let states =
                    ["Available", "Degraded", "Progressing"].map(|it| condition(it, "status"));
                until(
                    ClusterOperator::named(name),
                    "$1 == True && ${*:2} != *True*",
                    &states.join(" "),
                )
            }
            Goal::ObjectionWithdrawn { operator, reason } => {
                let test = format!("$* != *{}*", shell::quote(reason));
                until(ClusterOperator::named(operator), &test, &condition("Upgradeable", "reason"))
            }
            Goal::UpdatesRetrieved { offering } => {
                let generations = "{.metadata.generation} {.status.observedGeneration}";
                let offered = "{.status.availableUpdates[*].version} {.status.conditionalUpdates[*].release.version}";
                let template =
                    format!("{generations} {} {offered}", condition("RetrievedUpdates", "status"));
                let has_minor =
                    offering.map(|it| format!(" && $* == *' {it}.'*")).unwrap_or_default();
                until(
                    ClusterVersion::object(),
                    &format!("$1 == \"$2\" && $3 == True{has_minor}"),
                    &template,
                )
            }
            Goal::OverridesLifted => until(
                ClusterVersion::object(),
                "$* != *'version overrides'*",
                "{.status.conditions[*].message}",
            ),
            Goal::VersionOperatorRuns => {
                until(VersionOperator::object(), "$1 -gt 0", "{.status.availableReplicas}")
            }
            Goal::Installed(plan) => until(plan.clone(), "$1 == Complete", "{.status.phase}"),
            Goal::CatalogsRemoved(catalogs) => {
                let each =
                    catalogs.iter().map(|it| until(it.clone(), "$# == 0", "{.metadata.name}"));
                each.collect::<Vec<_>>().join(" && ")
            }
        };
        Commands::new(run, None)
    }
}

/// `watch_until TEST JSONPATH OBJECT...`. In the test, `$1` and so on are the words that the path gives.
const UNTIL: Function = Function::new(
    r#"
passes() { local test=$1; set -f; set -- $2; set +u; eval "[[ $test ]]"; }
watch_until() {
  until now=$(oc get "${@:3}" --ignore-not-found -o "jsonpath=$2") && (passes "$1" "$now"); do echo "$3: ${now:-}"; sleep 15; done
}
"#,
);
