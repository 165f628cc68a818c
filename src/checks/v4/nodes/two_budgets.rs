//! Kubernetes refuses to evict a pod that two budgets select, whatever they allow.

use itertools::Itertools;

use crate::{
    checks::v4::simple::Simple,
    engine::{Evidence, Finding, Severity},
    model::{Budget, Cx, Kind, Unknown, selects},
};

pub const OVERLAP: Simple = Simple::new(&[Budget::NEED], detect);

/// Whether `wide` asks nothing of a pod that `narrow` does not ask too.
fn includes(wide: &Budget, narrow: &Budget) -> bool {
    let Some((wide, narrow)) = wide.selector.clone().zip(narrow.selector.clone()) else {
        return false;
    };
    let expressions = narrow.match_expressions.unwrap_or_default();
    selects(&wide.match_labels.unwrap_or_default(), &narrow.match_labels.unwrap_or_default())
        && wide.match_expressions.iter().flatten().all(|it| expressions.contains(it))
}

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let budgets = cx.seen::<Budget>().filter(|it| it.healthy > 0).collect_vec();
    let namespaces = budgets.chunk_by(|a, b| a.object.namespace == b.object.namespace);
    let findings = namespaces.flat_map(|own| {
        own.iter().filter_map(move |narrow| {
            let wide = own.iter().find(|it| it.object != narrow.object && includes(it, narrow))?;
            let finding = Finding::new(
                &narrow.object,
                "another budget selects its pods too, so none can be evicted",
            );
            Some(finding.with([Evidence::new(
                &wide.object,
                format!("it selects every pod of {}", narrow.object.name),
            )]))
        })
    });
    let matters =
        (cx.upgrade_to().is_some() || cx.is_rolling_out()) && !cx.optional().is_single_node();
    Ok(findings.map(|it| if matters { it } else { it.at_most(Severity::Info) }).collect())
}
