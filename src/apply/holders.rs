//! Reads and permanently replaces certificates and keys, in files and in API objects.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::json;

use super::{
    places::{PRIVATE_MODE, Places, as_text, state_of},
    runner::Runner,
};
use crate::{
    access::{Digest, Request},
    formats::pki::{Authority, Bundle},
    journal::{Change, Event, Place},
    model::{RENEWED_ANNOTATION, key_beside},
    plan::{Deletion, FileRef, Holder, ObjectField},
};

/// A holder's text, before and after.
pub struct Overwrite<'a> {
    pub holder: &'a Holder,
    pub old: String,
    pub new: String,
}

impl Places<'_> {
    /// `None` if the file, the object or its field does not exist.
    pub fn text_in(&self, holder: &Holder) -> Result<Option<String>> {
        match holder {
            Holder::File { file, .. } => as_text(file, self.read(file)?),
            Holder::Field { field } => {
                let object = self.object(&field.object)?;
                let data = object.as_ref().and_then(|it| field.value_in(it)?.as_str());
                let text = |data| String::from_utf8(BASE64_STANDARD.decode(data).ok()?).ok();
                data.map(|it| text(it).with_context(|| format!("{field} is not PEM"))).transpose()
            }
        }
    }

    /// The first certificate of a CA's file, and the time on its host.
    pub fn authority_in(&self, file: &FileRef) -> Result<(Bundle, Timestamp)> {
        let (host, _) = self.machine(file.host.as_deref())?;
        let [own, clock] = host.ask([Request::File(file.path.clone()), Request::Clock])?;
        Ok((Bundle::parse(&own.output()?)?, Timestamp::from_second(clock.text()?.trim().parse()?)?))
    }

    /// The CA's key stays on its host, which makes each signature.
    pub fn sign_with<T>(
        &self,
        file: &FileRef,
        certificate: &Bundle,
        work: impl FnOnce(Authority) -> Result<T>,
    ) -> Result<T> {
        let (host, _) = self.machine(file.host.as_deref())?;
        let sign = |message: &[u8]| {
            let request = Request::Sign { key: key_beside(&file.path), message: message.into() };
            Ok(BASE64_STANDARD.decode(host.ask_one(request)?.output()?)?)
        };
        work(Authority { certificate, sign: &sign })
    }
}

impl Runner<'_> {
    /// The holders are on one host or in one object, and change in one request: a certificate must
    /// not be left with another's key. `now` is the time on a master.
    ///
    /// The journal records these changes outside any task. So no failure, signal or `undo` restores
    /// an expired certificate.
    pub(super) fn overwrite(&self, mut all: Vec<Overwrite>, now: Timestamp) -> Result<()> {
        all.retain(|it| it.old != it.new);
        let (mut files, mut fields) = (Vec::new(), Vec::new());
        for overwrite @ Overwrite { holder, old, new } in &all {
            let place = match holder {
                Holder::File { file, .. } => {
                    files.push((file, overwrite));
                    Place::File(file.clone())
                }
                Holder::Field { field } => {
                    fields.push((field, overwrite));
                    Place::Field(field.clone())
                }
            };
            let [before, after] = [old, new].map(|text| state_of(Some(text.as_bytes())));
            self.journal.record(Event::CertificateRenewed(Change { place, before, after }))?;
            self.mark_changed();
        }
        self.overwrite_files(&files)?;
        self.overwrite_fields(&fields, now)
    }

    fn overwrite_files(&self, files: &[(&FileRef, &Overwrite)]) -> Result<()> {
        let Some((first, _)) = files.first() else { return Ok(()) };
        let (machine, state) = self.places.machine(first.host.as_deref())?;
        let request = |(file, Overwrite { old, new, .. }): &(&FileRef, &Overwrite)| {
            let before = Digest::of(old.as_bytes());
            anyhow::Ok(Request::Replace {
                state: state.clone(),
                path: file.path.clone(),
                backup: Some(self.places.backup_of(self.journal.run(), file, &before.0)?.path),
                before: Some(before),
                time_of: None,
                mode: PRIVATE_MODE,
                content: new.clone().into(),
            })
        };
        let requests: Vec<_> = files.iter().map(request).try_collect()?;
        let replies = machine.call(&requests).with_context(|| format!("cannot write {first}"))?;
        replies.into_iter().zip(files).try_for_each(|(reply, (file, _))| {
            reply.output().map(drop).with_context(|| format!("cannot write {file}"))
        })
    }

    fn overwrite_fields(
        &self,
        fields: &[(&ObjectField, &Overwrite)],
        now: Timestamp,
    ) -> Result<()> {
        let Some((ObjectField { object, .. }, _)) = fields.first() else { return Ok(()) };
        let kept = Deletion::of(object.clone(), self.journal.with(|it| it.header.started_at));
        if self.places.object(&kept.copy)?.is_none()
            && let Some(copy) = self.places.copy_for(&kept)?
        {
            self.places.create(&kept.copy, &copy)?;
        }
        let patched = self.places.patch(object, |current| {
            let mut patch = json!({ "metadata": { "annotations": { RENEWED_ANNOTATION: now } } });
            for (field, Overwrite { old, new, .. }) in fields {
                let [old, new] = [old, new].map(|text| json!(BASE64_STANDARD.encode(text)));
                ensure!(field.value_in(current) == Some(&old), "it was changed by someone else");
                json_patch::merge(&mut patch, &field.patch(current, &new).unwrap_or_default());
            }
            Ok(patch)
        });
        patched.with_context(|| format!("cannot change {object}"))
    }
}
