//! The store in a snapshot: each collection under the id of its kind.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::{Declaration, KindId, Store, document::VIEW_PREFIX};
use crate::formats::fields::Fields;

/// What a collection of documents has besides its objects.
#[derive(Deserialize)]
struct Kept {
    fields: Fields,
}

impl Serialize for Store {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = self.0.iter().map(|(kind, collection)| {
            let mut stored = collection.to_stored()?;
            if let Some(documents) = kind.declaration().and_then(|it| it.documents) {
                stored["fields"] = serde_json::to_value(&documents.fields)?;
            }
            Ok((kind.to_string(), stored))
        });
        let stored: serde_json::Result<BTreeMap<_, _>> = stored.collect();
        stored.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// A kind that only a newer release or another rule declares is left out, since no check reads it.
impl<'de> Deserialize<'de> for Store {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = BTreeMap::<String, &RawValue>::deserialize(deserializer)?;
        let mut store = Self::default();
        for kind in Declaration::all() {
            let own = stored.get(&kind.id.to_string()).copied();
            if let Some(found) = own.or_else(|| with_the_fields_of(kind, &stored)) {
                let mut collection = (kind.new_collection)();
                collection.load_stored(found).map_err(de::Error::custom)?;
                store.0.insert(kind.id, collection);
            }
        }
        Ok(store)
    }
}

/// A rule that is new or was edited can use another's documents, if they have all that it reads.
fn with_the_fields_of<'a>(
    kind: &Declaration,
    stored: &BTreeMap<String, &'a RawValue>,
) -> Option<&'a RawValue> {
    let wanted = &kind.documents?.fields;
    let prefix = KindId { view: Some(VIEW_PREFIX), ..kind.id }.to_string();
    let mut candidates = stored.iter().filter(|(key, _)| key.starts_with(&prefix)).map(|it| *it.1);
    candidates
        .find(|it| serde_json::from_str(it.get()).is_ok_and(|it: Kept| it.fields.covers(wanted)))
}
