//! The alerts of a live cluster, through the route of its monitoring stack.

use serde_json::Value;

use crate::{
    access::{Api, ApiError},
    model::{Alerts, BUNDLE_KEY, Cluster, PublishedBundle},
    sources::{Site, progress::Progress},
};

const ROUTE: &str =
    "/apis/route.openshift.io/v1/namespaces/openshift-monitoring/routes/thanos-querier";

impl Site {
    pub(in crate::sources) fn read_alerts(&self, api: &dyn Api, cluster: &Cluster) -> Alerts {
        if self.sources.without_alerts {
            return Alerts::left_out("left out by --no-alerts");
        }
        let read =
            Progress::during(0, |it| it.awaiting("the alerts", || through_route(api, cluster)));
        read.unwrap_or_else(|error| Alerts::failed(error.to_string()))
    }
}

fn through_route(api: &dyn Api, cluster: &Cluster) -> Result<Alerts, ApiError> {
    let Some(route) = api.get::<Value>(ROUTE)? else {
        return Ok(Alerts::missing_from(cluster, "there is no route thanos-querier"));
    };
    let Some(host) = route["status"]["ingress"][0]["host"].as_str() else {
        return Ok(Alerts::failed("no router has admitted the route thanos-querier".to_owned()));
    };
    let bundle = api.get::<Value>(&PublishedBundle::of_ingress().path())?.unwrap_or_default();
    let authorities = bundle["data"][BUNDLE_KEY].as_str().unwrap_or_default();
    Ok(match api.get_from_route(host, authorities, "/api/v1/alerts")? {
        Some(json) => Alerts::parse(&json, host),
        None => Alerts::left_out("the route takes no client certificate; log in with `oc login`"),
    })
}
