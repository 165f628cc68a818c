//! Checks of OpenShift 4, by area.

mod alerts;
mod etcd;
mod machine_config;
mod machines;
mod nodes;
mod olm;
mod operators;
mod simple;
mod update;

pub use self::{operators::causes_of_failed_pull, update::STUCK_UPDATE};
use crate::{
    engine::{Evidence, Registry},
    model::{ObjectRef, StatusCondition},
};

pub const AREAS: &[Registry] = &[
    alerts::CHECKS,
    etcd::CHECKS,
    machine_config::CHECKS,
    machines::CHECKS,
    nodes::CHECKS,
    olm::CHECKS,
    operators::CHECKS,
    update::CHECKS,
];

fn quote<'a>(
    object: &ObjectRef,
    conditions: impl IntoIterator<Item = &'a StatusCondition>,
) -> Vec<Evidence> {
    conditions.into_iter().map(|condition| Evidence::new(object, condition.to_string())).collect()
}

/// Upstream has changed the letter case of its messages between releases.
fn has_any(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(&phrase.to_lowercase()))
}
