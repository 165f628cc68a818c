//! Makes each read fail in turn. No run may then write past a guard, say "fixed" without proof, or
//! say "go" without a fact that could block.

use std::{cell::LazyCell, collections::BTreeSet};

use itertools::Itertools;

use super::{
    bench::{Bench, Fault, Moment},
    failing_read::{FailingRead, Failure, Onset, Read},
};
use crate::{
    engine::{Answer, Assessment, PlanOptions},
    journal::{Outcome, Summary},
};

/// What `work` returns when nothing fails, and all that it reads.
fn undisturbed<T>(bench: &Bench, moment: &Moment, work: impl FnOnce() -> T) -> (T, Vec<Read>) {
    bench.go_to(moment, Fault::None);
    let result = work();
    (result, bench.state().reads.drain(..).collect())
}

fn failures(reads: &[Read], onset: Onset) -> impl Iterator<Item = FailingRead> {
    reads.iter().flat_map(move |read| read.failures(onset))
}

fn says_fixed(summary: &Summary) -> bool {
    summary.fixes.iter().any(|fix| fix.outcome == Outcome::Fixed)
}

/// For a cluster that the fix repairs.
pub fn is_fixed_only_with_proof(bench: &Bench, id: &str, options: &PlanOptions, broken: &Moment) {
    let apply = || bench.apply(id, options.clone());
    let (_, reads) = undisturbed(bench, broken, apply);
    let (original, fixed) = (broken.settings(), bench.now().settings());

    for failing in failures(&reads, Onset::Proof) {
        bench.go_to_with(broken, &failing);
        let summary = apply();
        assert!(summary.changed && !says_fixed(&summary), "{failing:?}: {summary:#?}");
    }
    for failing in failures(&reads, Onset::Start).chain(failures(&reads, Onset::FirstChange)) {
        bench.go_to_with(broken, &failing);
        let (summary, end) = (apply(), bench.now());
        let settings = end.settings();
        let changed = settings.keys().filter(|key| settings.get(*key) != original.get(*key));
        let beyond = changed.filter(|key| fixed.get(*key) == original.get(*key)).collect_vec();
        // A policy that a failed run leaves relaxed is named in its report.
        assert!(
            beyond.is_empty() || !summary.loosened.is_empty(),
            "{failing:?} changed {beyond:?}"
        );

        let mut journals = end.files.iter().filter(|(path, _)| path.starts_with("state/runs"));
        let is_anonymous = journals.any(|(_, text)| text.contains(r#""cluster":[]"#));
        let changed_cluster = end.world.description() != broken.world.description();
        assert!(!(is_anonymous && changed_cluster), "{failing:?}: the journal names no cluster");

        bench.go_to(&end, Fault::None);
        let fixes = summary.fixes.iter().filter(|fix| fix.outcome == Outcome::Fixed);
        let findings = LazyCell::new(|| bench.findings(id));
        for subject in fixes.flat_map(|fix| &fix.subjects) {
            let remains = findings.iter().any(|it| it.subject == *subject);
            assert!(!remains, "{failing:?}: {subject} is not fixed: {summary:#?}");
        }
    }
}

/// For a cluster on which a guard refuses the fix with these words. With none, there is no finding.
pub fn is_never_changed(id: &str, words: Option<&str>, moment: &Moment) {
    let bench = Bench::new().knowing_only(id);
    let apply = || bench.apply(id, PlanOptions::default());
    let (summary, reads) = undisturbed(&bench, moment, apply);
    let reasons =
        summary.fixes.iter().flat_map(|fix| &fix.reasons).chain(&summary.refusal).join("; ");
    let is_as_expected = words.map_or(summary.fixes.is_empty(), |words| reasons.contains(words));
    assert!(is_as_expected && !summary.changed, "{summary:#?}");

    for failing in failures(&reads, Onset::Start) {
        bench.go_to_with(moment, &failing);
        let summary = apply();
        assert!(!summary.changed && !says_fixed(&summary), "{failing:?}: {summary:#?}");
    }
}

fn findings(assessment: &Assessment) -> BTreeSet<(&str, &str)> {
    assessment.findings.iter().map(|it| (it.id.as_str(), it.subject.as_str())).collect()
}

/// Each finding stays, or its check is listed as not checked. So "no-go" never turns into "go".
pub fn is_never_hidden(bench: &Bench, broken: &Moment) {
    let ((whole, verdict), reads) = undisturbed(bench, broken, || bench.scan());
    assert!(!whole.findings.is_empty());
    let is_blocked = verdict.is_some_and(|it| it.verdict == Answer::NoGo);

    for failing in failures(&reads, Onset::Start) {
        bench.go_to_with(broken, &failing);
        let (part, verdict) = bench.scan();
        for (id, subject) in findings(&whole).difference(&findings(&part)) {
            assert!(part.failures_of(id).next().is_some(), "{failing:?} hides {id} of {subject}");
        }
        assert!(!(is_blocked && verdict.unwrap().verdict == Answer::Go), "{failing:?} gives go");
    }
    for read in reads.into_iter().filter(|read| matches!(read, Read::Api(_))) {
        let failing = FailingRead { read, failure: Failure::OddNeighbour, onset: Onset::Start };
        bench.go_to_with(broken, &failing);
        let (part, _) = bench.scan();
        assert!(findings(&part).is_superset(&findings(&whole)), "{failing:?}: {part:#?}");
    }
}

/// For a healthy cluster. `harmless` has the API paths that no check needs.
pub fn raises_doubt_and_no_alarm(bench: &Bench, healthy: &Moment, harmless: &[&str]) {
    let ((whole, verdict), reads) = undisturbed(bench, healthy, || bench.scan());
    assert_eq!(verdict.unwrap().verdict, Answer::Go, "{whole:#?}");

    let mut wrong_goes = Vec::new();
    for failing in failures(&reads, Onset::Start) {
        bench.go_to_with(healthy, &failing);
        let (part, verdict) = bench.scan();
        assert!(findings(&part).is_subset(&findings(&whole)), "{failing:?}: {part:#?}");
        // An empty list has nothing to be malformed, and many requests to hosts only add detail.
        let must_matter = match &failing.read {
            Read::Api(path) => {
                failing.failure != Failure::Malformed && !harmless.contains(&&**path)
            }
            Read::Host(_) => true,
            Read::OnHosts(_) => false,
        };
        if must_matter && verdict.unwrap().verdict != Answer::Unknown {
            wrong_goes.push(failing.read);
        }
    }
    assert_eq!(wrong_goes, []);
}
