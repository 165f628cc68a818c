//! The copies of objects that a fix has deleted for a while.

use super::object::Object;
use crate::{
    access::{Api, ApiError},
    model::{COPY_NAMESPACE, ORIGINAL_ANNOTATION, ObjectRef, REMINDER, SetAside},
};

pub fn read_set_aside(api: &dyn Api) -> Result<Vec<SetAside>, ApiError> {
    let path = ObjectRef::config_map(COPY_NAMESPACE, "").collection_path();
    let copies =
        api.list::<Object, Object>(&path, &[("labelSelector", &format!("{REMINDER}=true"))])?;
    let set_aside = copies.into_iter().flatten().filter_map(|Object { metadata, .. }| {
        Some(SetAside {
            original: metadata.annotations.get(ORIGINAL_ANNOTATION)?.clone(),
            reminder: metadata.reminder()?,
            copy: ObjectRef::config_map(COPY_NAMESPACE, &metadata.name).to_string(),
        })
    });
    Ok(set_aside.collect())
}
