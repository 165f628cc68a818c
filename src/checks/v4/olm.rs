//! The operators that the Operator Lifecycle Manager installs, and their catalogs.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{
    quote,
    simple::{Fix, Simple, object_called},
};
use crate::{
    engine::{Evidence, Finding, Registry, Severity},
    model::{
        CatalogSource, ClusterVersion, Cx, Goal, InstallPlan, InstalledOperator, Kind, OperatorHub,
        Subscription, Unknown,
    },
    plan::{Action, Impact, Step},
};

/// OLM marks an operator as failed while its pod moves to another node.
const GRACE_MINUTES: i64 = 15;
const CATALOG_UNREACHABLE: &str = "olm-catalog-unreachable";

pub const CHECKS: Registry = &[
    (CATALOG_UNREACHABLE, &CATALOGS),
    ("olm-csv-failed", &Simple::new(&[InstalledOperator::NEED], failed_operators)),
    ("olm-install-plan-failed", &Simple::new(&[Subscription::NEED], failed_plans)),
    ("olm-install-plan-unapproved", &UNAPPROVED),
    ("olm-subscription-unresolved", &Simple::new(&[Subscription::NEED], unresolved)),
];

const CATALOGS: Simple = Simple::new(&[CatalogSource::NEED], unreachable_catalogs).fixed_by(Fix {
    title: "Turn the default catalogs off",
    undo_breaks: "The default catalogs come back, and keep OLM from resolving any Subscription.",
    also_uses: &[ClusterVersion::NEED, Subscription::NEED],
    steps: turn_defaults_off,
});

const UNAPPROVED: Simple = Simple::new(&[Subscription::NEED], unapproved_plans).fixed_by(Fix {
    title: "Approve each InstallPlan",
    undo_breaks: "The plan is marked as not approved again. What it has installed stays.",
    also_uses: &[],
    steps: approve,
});

fn failed_operators(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let operators = cx.seen::<InstalledOperator>();
    let findings =
        operators.filter_map(|InstalledOperator { object, phase, message, since, .. }| {
            let summary = match phase.as_str() {
                "Failed" if cx.is_past_grace(*since, GRACE_MINUTES) => "the operator has failed",
                // An installation is ordinary work, also just before an update.
                "Pending" | "InstallReady" | "Installing"
                    if cx.age_of(*since).as_mins() >= GRACE_MINUTES =>
                {
                    "the operator's installation has not finished"
                }
                _ => return None,
            };
            Some(
                Finding::new(object, summary)
                    .with([Evidence::new(object, format!("phase {phase}: {message}"))]),
            )
        });
    Ok(findings.collect())
}

/// The plans in this phase that a Subscription follows.
fn plans_in<'a>(cx: Cx<'a>, phase: &'a str) -> impl Iterator<Item = &'a InstallPlan> {
    let plans =
        cx.seen::<Subscription>().filter_map(move |it| cx.find::<InstallPlan>(&it.plan()?).ok()?);
    plans.filter(move |plan| plan.phase == phase)
}

fn failed_plans(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |InstallPlan { object, versions, message, failed_at, .. }: &InstallPlan| {
        // Whoever installs the operator is probably still at work.
        let is_recent = cx.age_of(*failed_at).as_mins() < GRACE_MINUTES;
        Finding::new(
            object,
            format!("it has failed to install {}, and OLM does not try again", versions.join(", ")),
        )
        .with([Evidence::new(object, message)])
        .at_most(if is_recent { Severity::Info } else { Severity::Warning })
    };
    Ok(plans_in(cx, "Failed").map(finding).collect())
}

fn unapproved_plans(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |InstallPlan { object, versions, .. }: &InstallPlan| {
        Finding::new(object, format!("it waits for approval to install {}", versions.join(", ")))
            .with([Evidence::new(object, "phase RequiresApproval")])
    };
    Ok(plans_in(cx, "RequiresApproval").map(finding).collect())
}

fn approve(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, InstallPlan { versions, is_approved, .. }) = object_called(cx, subject)?;
    ensure!(
        !is_approved,
        "It is approved, and OLM has not acted. Read the log of catalog-operator."
    );
    let impacts = [
        Impact::Attests(format!("You approve the installation of {}.", versions.join(", "))),
        Impact::Irreversible("OLM cannot take an operator back to its old version.".to_owned()),
    ];
    Ok(vec![
        Action::set_field(object.clone(), &["spec", "approved"], true).with(impacts),
        Goal::Installed(object).into(),
    ])
}

fn unresolved(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let broken = cx
        .optional()
        .seen::<CatalogSource>()
        .filter(|it| it.is_unreachable())
        .map(|it| it.object.clone());
    // One catalog that does not answer stops every resolution.
    let causes = broken.chain([OperatorHub::object()]).map(|it| (CATALOG_UNREACHABLE, it));
    let findings =
        cx.seen::<Subscription>().filter_map(|Subscription { object, conditions, .. }| {
            let failures =
                ["ResolutionFailed", "BundleUnpackFailed", "CatalogSourcesUnhealthy"].into_iter();
            let mut failures = failures.filter_map(|kind| conditions.if_true(kind));
            let failure = failures.find(|it| cx.age_of(it.since).as_mins() >= GRACE_MINUTES)?;
            let finding = Finding::new(object, "OLM can neither install nor update its operator")
                .with(quote(object, [failure]));
            Some(finding.following(causes.clone()))
        });
    Ok(findings.collect())
}

fn unreachable_catalogs(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // A catalog does not say since when it fails, and its pod moves with every drain.
    let is_down = |it: &CatalogSource| {
        it.is_unreachable()
            && cx.is_past_grace(it.created_at, GRACE_MINUTES)
            && !cx.is_rolling_out()
    };
    let evidence = |it: &CatalogSource| {
        Evidence::new(&it.object, format!("{} with the image {}", it.state, it.image))
    };
    let (defaults, mut single): (Vec<_>, Vec<_>) =
        cx.seen::<CatalogSource>().partition(|it| it.is_default);
    let mut findings = Vec::new();
    if !defaults.is_empty() && defaults.iter().copied().all(is_down) {
        let finding =
            Finding::new(OperatorHub::object(), "OLM reaches none of the default catalogs");
        findings.push(finding.with(defaults.into_iter().map(evidence)));
    } else {
        single.extend(defaults);
    }
    let single = single.into_iter().filter(|it| is_down(it));
    findings.extend(
        single.map(|it| Finding::new(&it.object, "OLM cannot reach it").with([evidence(it)])),
    );
    Ok(findings)
}

fn turn_defaults_off(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    const BY_HAND: &str = "Read the events and the log of the catalog's pod.";
    let hub = OperatorHub::object();
    let retrieval = cx.cluster_version()?.and_then(|it| it.conditions.if_false("RetrievedUpdates"));
    let is_disconnected =
        retrieval.is_some_and(|it| ["NoChannel", "RemoteFailed"].contains(&&*it.reason));
    ensure!(subject == hub.to_string() && is_disconnected, BY_HAND);
    let settings = cx.find::<OperatorHub>(&hub)?.context(BY_HAND)?;
    ensure!(
        !settings.has_single_settings,
        "The OperatorHub has settings for single catalogs. Edit those."
    );
    let catalogs = cx
        .all::<CatalogSource>()?
        .filter(|it| it.is_default)
        .map(|it| it.object.clone())
        .collect_vec();
    if let Some(user) = cx
        .all::<Subscription>()?
        .find(|it| catalogs.iter().any(|catalog| catalog.name == it.catalog))
    {
        bail!(
            "{} takes its operator from a default catalog. Restore the access, or give it a mirrored catalog.",
            user.object
        );
    }
    let impact = Impact::Overrules(
        "OperatorHub no longer lists the operators of Red Hat's catalogs.".to_owned(),
    );
    Ok(vec![
        Action::set_field(hub, &["spec", "disableAllDefaultSources"], true).with([impact]),
        Goal::CatalogsRemoved(catalogs).into(),
    ])
}
