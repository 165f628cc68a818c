//! Good certificates that are rejected because a clock is wrong.

use super::finding_about;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Certificates, Cx, Held, Host, Need, Unknown},
};

pub struct NotYetValid;

impl Check for NotYetValid {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.certificate_holders().filter_map(|(host, all)| finding(cx, host, all)).collect())
    }
}

fn finding(cx: Cx, host: &Host, all: &Certificates) -> Option<Finding> {
    let now = cx.now();
    let is_early = |held: &&Held| held.certificate.not_before > all.clock;
    let is_late = |held: &&Held| (now..all.clock).contains(&held.certificate.not_after);
    let outside = all.in_use().filter(|held| is_early(held) || is_late(held));
    let summary = match all.in_use().find(is_early) {
        Some(early) if early.certificate.not_before > now => {
            "certificates in use are not valid yet; their signer's clock was ahead"
        }
        Some(_) => "its clock is behind, so its certificates are not valid yet",
        None => "its clock is ahead, so it treats its certificates as expired",
    };
    let dates = |held: &Held| {
        format!("valid from {} to {}", held.certificate.not_before, held.certificate.not_after)
    };
    let clocks = format!("its clock says {}, and ocp-fix's says {now:.0}", all.clock);
    Some(
        finding_about(host, summary, outside, dates)?.with([Evidence::new(host.subject(), clocks)]),
    )
}
