use std::sync::Mutex;

use serde_json::{Value, json};

use super::*;
use crate::{access::Method, model::Budget};

/// A server that answers by the URL. `None` is a 404.
struct Server<F>(F);

impl<F: Fn(&str) -> Option<Value> + Send + Sync> Api for Server<F> {
    fn call(&self, _: Method, url: &str, _: Option<&Value>) -> Result<String, ApiError> {
        let version = (url == "/version").then(|| json!({ "gitVersion": "v1.11.0" }));
        version.or_else(|| self.0(url)).map(|it| it.to_string()).ok_or(ApiError::NotFound)
    }
}

fn read(need: Need, answer: impl Fn(&str) -> Option<Value> + Send + Sync) -> Facts {
    let mut facts = Facts::default();
    facts.sources.api = SourceState::Read(String::new());
    facts.cluster = read_cluster(&Server(answer), &ServedKinds::default(), &[need].into()).unwrap();
    facts
}

fn page(name: &str, next: &str) -> Value {
    json!({ "metadata": { "continue": next }, "items": [{ "metadata": { "name": name } }] })
}

#[test]
fn a_list_is_whole_only_with_its_last_page() {
    let nodes = |second: Option<Value>| {
        let facts = read(Node::NEED, |url| match url.strip_prefix("/api/v1/nodes?")? {
            query if query.contains("continue=more") => second.clone(),
            _ => Some(page("a", "more")),
        });
        (facts.cx().seen::<Node>().count(), facts.cx().all::<Node>().is_ok())
    };
    assert_eq!(nodes(Some(page("b", ""))), (2, true));
    assert_eq!(nodes(Some(json!({ "items": null }))), (1, true));
    assert_eq!(nodes(None), (1, false));
    assert!(read(Node::NEED, |_| None).cx().all::<Node>().is_err());
    assert_eq!(nodes(Some(json!({ "kind": "Status" }))), (1, false));
}

#[test]
fn an_old_server_is_asked_in_its_own_version_and_pods_by_the_whole_selector() {
    let urls = Mutex::new(Vec::new());
    let selector =
        json!({ "matchExpressions": [{ "key": "tier", "operator": "In", "values": ["a"] }] });
    let budget = json!({
        "metadata": { "namespace": "shop", "name": "web" },
        "spec": { "selector": selector },
        "status": { "expectedPods": 1 },
    });
    let facts = read(Budget::NEED, |url| {
        urls.lock().unwrap().push(url.to_owned());
        url.starts_with("/apis/policy/v1beta1/").then(|| json!({ "items": [budget] }))
    });
    let path = facts.cx().all::<Budget>().unwrap().next().unwrap().object.path();
    assert_eq!(path, "/apis/policy/v1beta1/namespaces/shop/poddisruptionbudgets/web");
    let last = urls.lock().unwrap().pop().unwrap();
    assert_eq!(last, "/api/v1/namespaces/shop/pods?labelSelector=tier+in+%28a%29&limit=500");
}

/// Answers `/version`, and lets the paths that have `hanging` in them time out.
struct Slow {
    hanging: &'static str,
    timeouts: Mutex<usize>,
}

impl Api for Slow {
    fn call(&self, _: Method, url: &str, _: Option<&Value>) -> Result<String, ApiError> {
        if url == "/version" {
            Ok(json!({ "gitVersion": "v1.11.0" }).to_string())
        } else if url.contains(self.hanging) {
            *self.timeouts.lock().unwrap() += 1;
            Err(ApiError::Unreachable("no answer".into()))
        } else {
            url.contains('?').then(|| json!({ "items": [] }).to_string()).ok_or(ApiError::NotFound)
        }
    }
}

#[test]
fn a_dead_api_costs_one_timeout_and_a_slow_list_only_itself() {
    let read = |hanging| {
        let api = Slow { hanging, timeouts: Mutex::default() };
        let cluster =
            read_cluster(&api, &ServedKinds::default(), &[Budget::NEED, Need::PlatformPods].into());
        (cluster, api.timeouts.into_inner().unwrap())
    };
    assert!(matches!(read("/api/v1/"), (Err(ApiError::Unreachable(_)), 1)));
    let mut facts = Facts::default();
    facts.sources.api = SourceState::Read(String::new());
    facts.cluster = read("/nodes").0.unwrap();
    assert!(facts.cx().all::<Node>().is_err() && facts.cx().all::<Budget>().is_ok());
}
