//! Checks of API objects that OpenShift 3 and 4 share.

mod aggregated_api;
mod budget;
mod csr_pending;
mod set_aside;
#[cfg(test)]
mod tests;
mod webhook;

pub use self::{
    aggregated_api::AggregatedApiUnavailable, budget::PdbBlocksDrain, csr_pending::NodeCsrPending,
    set_aside::PolicySetAside, webhook::DeadAdmissionWebhook,
};
