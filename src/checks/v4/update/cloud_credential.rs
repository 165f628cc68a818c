//! With manually kept cloud credentials, an administrator must confirm them for each minor update.

use anyhow::{Context, Result};

use super::{MinorUpdate, starts_no_update};
use crate::{
    checks::v4::{
        quote,
        simple::{Fix, Simple},
    },
    engine::Finding,
    model::{ClusterOperator, ClusterVersion, Cx, Goal, Kind, Unknown},
    plan::{Action, Impact, Step},
};

const OPERATOR: &str = "cloud-credential";
const REASON: &str = "MissingUpgradeableAnnotation";

pub const UNCONFIRMED: Simple = Simple::new(&[ClusterOperator::NEED, ClusterVersion::NEED], detect)
    .fixed_by(Fix {
        title: "Confirm the cloud credentials for the next minor",
        undo_breaks: "A minor update is refused again, unless it has begun.",
        also_uses: &[],
        steps,
    });

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let operator = cx.get::<ClusterOperator>(OPERATOR)?;
    let finding = operator.zip(MinorUpdate::ahead(cx)).and_then(|(operator, update)| {
        let objection =
            operator.conditions.if_false("Upgradeable").filter(|it| it.reason.contains(REASON))?;
        let finding =
            Finding::new(operator.object(), "the credentials are not confirmed for the next minor");
        Some(finding.with(quote(&operator.object(), [objection])).at_most(update.severity))
    });
    Ok(Vec::from_iter(finding))
}

fn steps(cx: Cx, _: &str) -> Result<Vec<Step>> {
    starts_no_update(cx)?;
    let running = cx.release();
    let next = cx.first_stop().filter(|stop| Some(*stop) > running);
    let next =
        next.context("Name the release with --upgrade-to, once its credentials are in place.")?;
    let config =
        cx.operator_config(OPERATOR)?.context("cloudcredential/cluster does not exist.")?;
    let statement = format!(
        "You confirm that the cloud's permissions and Secrets are those that {next} asks for."
    );
    let key = "cloudcredential.openshift.io/upgradeable-to";
    Ok(vec![
        Action::annotate(config.object.clone(), key, &format!("{next}.0"))
            .with([Impact::Attests(statement)]),
        Goal::ObjectionWithdrawn { operator: OPERATOR.to_owned(), reason: REASON.to_owned() }
            .into(),
    ])
}
