//! A target that the update service does not recommend for this cluster.

use itertools::Itertools;

use crate::{
    checks::v4::{quote, simple::Simple},
    engine::{Evidence, Finding},
    model::{ClusterVersion, Cx, Graph, Kind, Offer, RiskyUpdate, Unknown},
};

pub const NOT_OFFERED: Simple = Simple::new(&[ClusterVersion::NEED], not_offered);
pub const KNOWN_RISK: Simple = Simple::new(&[ClusterVersion::NEED], known_risk);

fn not_offered(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let (Some(Offer::None), Some(stop), Some(graph)) = (cx.offer()?, cx.first_stop(), cx.graph()?)
    else {
        return Ok(Vec::new());
    };
    let target = cx.exact_first_stop().map_or_else(|| stop.to_string(), ToString::to_string);
    let (object, channel) =
        (ClusterVersion::object(), graph.channel.as_deref().unwrap_or_default());
    let finding =
        Finding::new(&object, format!("the channel {channel} offers no update to {target}")).with(
            [Evidence::new(
                &object,
                format!("{target} is in neither availableUpdates nor conditionalUpdates"),
            )],
        );
    Ok(vec![finding.advising(alternatives(graph))])
}

fn known_risk(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let (Some(Offer::Risky(RiskyUpdate { version, verdict, risks })), Some(graph)) =
        (cx.offer()?, cx.graph()?)
    else {
        return Ok(Vec::new());
    };
    let object = ClusterVersion::object();
    let applying = verdict.as_ref().filter(|it| it.status == "False");
    let summary = match applying {
        Some(_) => format!("{version} has a known risk that applies to this cluster"),
        None => {
            format!("{version} has known risks, and the cluster cannot tell whether they apply")
        }
    };
    // The list has every risk of the release. The message has the links of those that apply.
    let risks =
        risks.iter().filter(|risk| applying.is_none_or(|it| it.message.contains(&risk.url)));
    let finding = Finding::new(&object, summary)
        .with(quote(&object, verdict))
        .with(risks.map(|risk| Evidence::new(&object, format!("{}: {}", risk.name, risk.url))));
    Ok(vec![finding.advising(alternatives(graph))])
}

fn alternatives(graph: &Graph) -> String {
    let newest = graph.recommended.iter().sorted().rev().unique_by(|it| (it.major, it.minor));
    match newest.map(ToString::to_string).join(" and ") {
        list if list.is_empty() => {
            "No update is recommended now. Wait, or choose another channel.".to_owned()
        }
        list => format!("The newest that is recommended: {list}."),
    }
}
