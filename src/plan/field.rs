use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::ObjectRef;

/// One string, number or boolean of an API object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectField {
    pub object: ObjectRef,
    pub path: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    /// The list item with this name, at any position.
    Item {
        name: String,
    },
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl ObjectField {
    pub fn new(object: ObjectRef, path: impl IntoIterator<Item: Into<Segment>>) -> Self {
        Self { object, path: path.into_iter().map(Into::into).collect() }
    }

    pub fn value_in<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        let value = self.path.iter().try_fold(object, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Item { name } => value.as_array()?.iter().find(|item| item["name"] == *name),
        });
        value.filter(|value| !value.is_null())
    }

    /// The merge patch that gives the field this value in `object`. `None` if its item is gone.
    pub fn patch(&self, object: &Value, value: &Value) -> Option<Value> {
        patch(&self.path, object, value)
    }
}

fn patch(path: &[Segment], old: &Value, value: &Value) -> Option<Value> {
    match path {
        [] => Some(value.clone()),
        [Segment::Key(key), rest @ ..] => Some(json!({ key: patch(rest, &old[key], value)? })),
        // A merge patch can only replace a list whole.
        [Segment::Item { name }, rest @ ..] => {
            let mut items = old.as_array()?.clone();
            let item = items.iter_mut().find(|item| item["name"] == *name)?;
            let change = patch(rest, item, value)?;
            json_patch::merge(item, &change);
            Some(items.into())
        }
    }
}

impl fmt::Display for ObjectField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.path.iter().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => write!(f, "{key}")?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Item { name } => write!(f, "[{name}]")?,
            }
        }
        write!(f, " of {}", self.object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Kind, Node};

    #[test]
    fn a_patch_names_one_field_and_keeps_the_other_items_of_a_list() {
        let object = json!({ "spec": { "a": 1 }, "hooks": [{ "name": "x", "p": 1 }, { "name": "y", "p": 2, "q": 3 }] });
        let plain = ObjectField::new(Node::named("n"), ["data", "k"]);
        assert_eq!(plain.value_in(&object), None);
        assert_eq!(plain.patch(&object, &json!("v")), Some(json!({ "data": { "k": "v" } })));

        let of_item = |name: &str| {
            let path = ["hooks".into(), Segment::Item { name: name.into() }, "p".into()];
            ObjectField::new(Node::named("n"), path)
        };
        assert_eq!(of_item("y").value_in(&object), Some(&json!(2)));
        assert_eq!(
            of_item("y").patch(&object, &Value::Null),
            Some(json!({ "hooks": [{ "name": "x", "p": 1 }, { "name": "y", "q": 3 }] }))
        );
        assert_eq!(of_item("z").patch(&object, &json!(1)), None);
        assert_eq!(of_item("y").to_string(), "hooks[y].p of node/n");
    }
}
