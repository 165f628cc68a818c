//! The certificate of the default router. OpenShift does not renew one that an administrator gave it.

use crate::{
    checks::v4::simple::Simple,
    engine::{Evidence, Finding, Severity},
    model::{Cx, Kind, PublishedBundle, Unknown},
};

const FEW_DAYS: i64 = 30;

pub const EXPIRES: Simple = Simple::new(&[PublishedBundle::NEED], detect);

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let object = PublishedBundle::of_ingress();
    let finding = cx.find::<PublishedBundle>(&object)?.and_then(|bundle| {
        let served = bundle.certificates.first()?;
        let finding = match served.days_left(cx.now()) {
            ..0 => Finding::new(&object, "the certificate of the default router has expired"),
            days @ 0..FEW_DAYS => Finding::new(
                &object,
                format!("the certificate of the default router expires in {days} days"),
            )
            .at_most(Severity::Warning),
            _ => return None,
        };
        let end = served.not_after.strftime("%F %R UTC");
        Some(finding.with([Evidence::new(
            &object,
            format!("{}, from {}, until {end}", served.subject, served.issuer),
        )]))
    });
    Ok(Vec::from_iter(finding))
}
