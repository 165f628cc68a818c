//! The last step of every assessment, so that no check and no report has to remember it.

use super::{Assessment, Finding};
use crate::formats::mask;

pub fn hide_secrets(assessment: &mut Assessment) {
    let accepted = assessment.accepted.iter_mut().map(|it| &mut it.finding);
    assessment.findings.iter_mut().chain(accepted).for_each(hide_in_finding);
    for gap in &mut assessment.not_checked {
        [&mut gap.subject, &mut gap.reason].into_iter().for_each(hide_in_own);
    }
}

fn hide_in_finding(finding: &mut Finding) {
    let causes = finding.caused_by.iter_mut().map(|cause| &mut cause.subject);
    let own = [&mut finding.subject, &mut finding.summary].into_iter().chain(causes);
    own.chain(&mut finding.progress).for_each(hide_in_own);
    // Advice is where ocp-fix suggests commands, and those must stay whole.
    if let Some(advice) = &mut finding.advice {
        *advice = mask::shapes(advice).into_owned();
    }
    for evidence in &mut finding.evidence {
        hide_in_own(&mut evidence.source);
        evidence.text = mask::line(&evidence.text);
    }
}

fn hide_in_own(text: &mut String) {
    *text = mask::own(text);
}
