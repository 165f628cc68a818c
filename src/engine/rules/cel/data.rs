//! The values that an expression reads. A part that is not known is an error when it is read.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use cel::{
    ExecutionError,
    common::{
        traits::{self, Container, Indexer, Iterable, Sizer},
        types::{self, CelBool, CelDouble, CelInt, CelList, CelMap, CelNull, CelString, Type},
        value::{CowVal, Val},
    },
};
use jiff::Timestamp;
use serde_json::Value;

use crate::formats::mask::{MASK, is_masked};

/// The name of the function in the error for an unknown value. No rule can call it.
pub(super) const UNKNOWN: &str = "@unknown";

#[derive(Debug)]
pub struct Data(pub(super) Box<dyn Val>);

/// One field of a record.
#[derive(Debug)]
pub enum Entry {
    Known(Data),
    /// It reads as `null`, and `has` is false.
    Unset,
    /// It is there, and its value is not known, for this reason.
    Hidden(String),
    /// It may or may not be there. With no reason, the gap is recorded already.
    Unknown(Option<String>),
}

impl Data {
    pub fn record(entries: impl IntoIterator<Item = (impl Into<String>, Entry)>) -> Self {
        let entries: BTreeMap<String, _> =
            entries.into_iter().map(|(key, entry)| (key.into(), entry)).collect();
        let present = entries.iter().filter(|(_, entry)| !matches!(entry, Entry::Unset));
        let keys: Vec<_> = present.map(|(key, _)| Self::from(key.as_str()).0).collect();
        Self(Box::new(Record { entries: Arc::new(entries), keys: Arc::new(keys.into()) }))
    }

    /// An API object. A field with anything masked is not known, except a message, which is prose.
    pub fn object(value: &Value) -> Self {
        let is_hidden = |(key, value): (&String, &Value)| {
            value == MASK || (key != "message" && has_mask(value))
        };
        match value {
            Value::Object(entries) if entries.iter().any(is_hidden) => {
                Self::record(entries.iter().map(|entry @ (key, value)| match is_hidden(entry) {
                    true => {
                        (key, Entry::Hidden(format!("{key} is hidden, since it may hold a secret")))
                    }
                    false => (key, Entry::Known(Self::object(value))),
                }))
            }
            other => Self::convert(other, Self::object),
        }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self(Box::new(CelList::from(Vec::from_iter(items.into_iter().map(|it| it.0)))))
    }

    fn convert(value: &Value, inner: fn(&Value) -> Self) -> Self {
        Self(match value {
            Value::Null => Box::new(CelNull),
            Value::Bool(it) => Box::new(CelBool::from(*it)),
            Value::Number(number) => match number.as_i64() {
                Some(it) => Box::new(CelInt::from(it)),
                None => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
            },
            Value::String(text) => return text.as_str().into(),
            Value::Array(items) => return Self::list(items.iter().map(inner)),
            Value::Object(entries) => {
                let entries = entries.iter().map(|(key, it)| (key.clone().into(), inner(it).0));
                Box::new(CelMap::from(HashMap::from_iter(entries)))
            }
        })
    }
}

/// In a string, or in a list of strings.
pub fn has_mask(value: &Value) -> bool {
    match value {
        Value::String(text) => is_masked(text),
        Value::Array(items) => items.iter().any(has_mask),
        _ => false,
    }
}

/// Fails for a value that holds a [`Record`], since the unknown is neither equal nor different.
pub(super) fn require_comparable(value: &dyn Val) -> Result<(), ExecutionError> {
    if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().try_for_each(|it| require_comparable(&**it))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().values().try_for_each(|it| require_comparable(&**it))
    } else if value.get_type() == &types::MAP_TYPE {
        Err(unknown("a part of what it compares is hidden; compare single fields"))
    } else {
        Ok(())
    }
}

impl From<&Value> for Data {
    fn from(value: &Value) -> Self {
        Self::convert(value, |it| it.into())
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self(Box::new(CelString::from(text.to_owned())))
    }
}

impl From<Timestamp> for Data {
    fn from(time: Timestamp) -> Self {
        let time = chrono::DateTime::from_timestamp(time.as_second(), 0).unwrap_or_default();
        Self(Box::new(types::CelTimestamp::from(time.fixed_offset())))
    }
}

/// A map that knows which of its entries are not known.
#[derive(Clone, Debug)]
struct Record {
    entries: Arc<BTreeMap<String, Entry>>,
    keys: Arc<CelList<'static>>,
}

impl Record {
    fn entry(&self, key: &dyn Val) -> Result<Option<&Entry>, ExecutionError> {
        match self.entries.get(<&str>::try_from(key).unwrap_or_default()) {
            Some(Entry::Unknown(reason)) => Err(unknown(reason.as_deref().unwrap_or_default())),
            entry => Ok(entry),
        }
    }
}

fn unknown(reason: &str) -> ExecutionError {
    ExecutionError::function_error(UNKNOWN, reason)
}

impl Val for Record {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &types::MAP_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.keys.as_sizer()
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Container for Record {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(!matches!(self.entry(key)?, None | Some(Entry::Unset)))
    }
}

impl Indexer for Record {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        match self.entry(key)? {
            Some(Entry::Known(Data(value))) => Ok(CowVal::Borrowed(&**value)),
            Some(Entry::Unset) => Ok(CowVal::Borrowed(&CelNull)),
            Some(Entry::Hidden(reason)) => Err(unknown(reason)),
            _ => Err(ExecutionError::no_such_key(<&str>::try_from(key).unwrap_or_default())),
        }
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(self.get(key)?.into_owned())
    }
}

impl Iterable for Record {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Iterable::iter(&*self.keys)
    }
}
