//! The URLs that collectors ask for.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::layout::{Kind, Slot};

pub struct Request {
    pub slot: Slot,
    requirements: Vec<Requirement>,
}

/// One term of a label or field selector: `key`, `!key`, `key=value` or `key!=value`.
struct Requirement {
    /// A JSON pointer.
    place: String,
    value: Option<String>,
    is_negated: bool,
}

impl Request {
    /// `None` for what no must-gather can answer. Any version of a group gets the one that was stored.
    pub fn parse(url: &str) -> Option<Self> {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let parts: Vec<_> = path.split('/').skip(1).collect();
        let (group, rest) = match &parts[..] {
            ["api", _, rest @ ..] => ("core", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, resource, name) = match rest {
            ["namespaces", namespace, resource] => (Some(namespace), resource, None),
            ["namespaces", namespace, resource, name] => (Some(namespace), resource, Some(name)),
            [resource] => (None, resource, None),
            [resource, name] => (None, resource, Some(name)),
            _ => return None,
        };
        let decode = |part: &&str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let kind = Kind::find(group, resource)?;
        let mut requirements = Vec::new();
        for (parameter, selector) in form_urlencoded::parse(query.as_bytes()) {
            let place: fn(&str) -> String = match &*parameter {
                "labelSelector" => |key| format!("/metadata/labels/{}", key.replace('/', "~1")),
                "fieldSelector" => |key| format!("/{}", key.replace('.', "/")),
                _ => continue,
            };
            for term in selector.split(',').filter(|term| !term.is_empty()) {
                requirements.push(Requirement::parse(term, place)?);
            }
        }
        let slot = Slot { kind, namespace: namespace.map(decode), name: name.map(decode) };
        Some(Self { slot, requirements })
    }

    pub fn selects(&self, object: &Value) -> bool {
        self.slot.name.as_ref().is_none_or(|name| object["metadata"]["name"] == *name)
            && self.requirements.iter().all(|requirement| requirement.is_met_by(object))
    }
}

impl Requirement {
    /// `None` for `in` and `notin`.
    fn parse(term: &str, place: fn(&str) -> String) -> Option<Self> {
        let (key, value) = term.split_once('=').map_or((term, None), |(k, v)| (k, Some(v)));
        (!key.contains(' ')).then(|| Self {
            place: place(key.trim_matches('!')),
            value: value.map(|value| value.trim_start_matches('=').to_owned()),
            is_negated: key.contains('!'),
        })
    }

    fn is_met_by(&self, object: &Value) -> bool {
        let found = object.pointer(&self.place);
        let holds = found.is_some_and(|found| self.value.as_ref().is_none_or(|it| found == it));
        holds != self.is_negated
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn selectors_work_as_the_server_has_them() {
        let node = json!({ "metadata": { "labels": { "a.b/c": "d" } }, "spec": { "e": "f" } });
        let selects =
            |query| Request::parse(&format!("/api/v1/nodes?{query}")).map(|it| it.selects(&node));
        for query in ["limit=5", "labelSelector=a.b/c,!x,x!%3Dy", "fieldSelector=spec.e%3Df"] {
            assert_eq!(selects(query), Some(true), "{query}");
        }
        for query in
            ["labelSelector=!a.b/c", "labelSelector=a.b/c%3Dx", "fieldSelector=spec.e!%3Df"]
        {
            assert_eq!(selects(query), Some(false), "{query}");
        }
        assert_eq!(selects("labelSelector=x+in+(y)"), None);
    }
}
