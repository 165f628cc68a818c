//! The serving certificates that the cluster's owner has brought. Only their issuer can renew them.

use itertools::Itertools;

use super::{evidence, expiry_text};
use crate::{
    engine::Finding,
    formats::{program::Program, shell},
    model::{Certificates, Cx, Held},
};

/// Each has its path as its subject, so that the masters can be fixed without them.
pub fn findings(
    cx: Cx,
    summary: &str,
    is_at_fault: impl Fn(&Certificates, &Held) -> bool,
) -> Vec<Finding> {
    let at_fault = &is_at_fault;
    let faulty = cx.certificate_holders().flat_map(|(host, all)| {
        let custom = all.held.iter().filter(move |held| all.is_custom(held) && at_fault(all, held));
        custom.map(move |held| {
            (&held.path, evidence(host, held, &expiry_text(&held.certificate, cx.now())))
        })
    });
    let by_path = faulty.into_group_map().into_iter().sorted_by_key(|(path, _)| *path);
    by_path
        .map(|(path, evidence)| Finding::new(path, summary).with(evidence).advising(advice(path)))
        .collect()
}

pub fn advice(target: &str) -> String {
    format!(
        "Get a new one from its issuer, and run `{Program} certs --replace {} --cert new.crt --key new.key`.",
        shell::quote(target)
    )
}
