//! Works out, from the live state, the exact changes that a step makes.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    copy::COPY_MODE,
    firewall::OPEN,
    objects::state_of_data,
    places::{Staged, state_of},
    runner::Runner,
};
use crate::{
    access::Request,
    formats::{
        pki::{Bundle, ClientRequest, Kubeconfig, issue_client_certificate, serial},
        program::Program,
    },
    journal::{Change, Event, Place, State},
    model::{CA_CERTIFICATE, CA_KEY, CA_SERIAL, ObjectRef},
    plan::{Action, ClientCertificate, ConfigMapCopy, Deletion, FileRef},
};

const NEW_FILE_MODE: u32 = 0o644;

/// The places that a step may change.
pub fn places_of(action: &Action) -> Vec<Place> {
    match action {
        Action::EditFile { file, .. } => vec![Place::File(file.clone())],
        Action::CopyFile { to, .. } => vec![Place::File(to.clone())],
        Action::IssueCertificate(certificate) => {
            certificate.files().map(|(file, _)| Place::File(file)).into()
        }
        Action::CopyKubeconfig(copy) => vec![Place::File(copy.to.clone())],
        Action::SetMetadata { entry, .. } => vec![Place::Metadata(entry.clone())],
        Action::CopyConfigMap(copy) => vec![Place::ConfigMap(copy.to.clone())],
        Action::Open(opening) => vec![Place::Opening(opening.clone())],
        Action::SetField { field, .. } => vec![Place::Field(field.clone())],
        Action::Delete(deletion) => {
            vec![Place::ConfigMap(deletion.copy.clone()), Place::Original(deletion.clone())]
        }
        Action::Rename { file, to } => vec![Place::Name { file: file.clone(), to: to.clone() }],
        Action::Restart { .. }
        | Action::Reload { .. }
        | Action::Await { .. }
        | Action::Approve(_)
        | Action::Renew(_)
        | Action::Require { .. } => Vec::new(),
    }
}

pub fn as_text(file: &FileRef, content: Option<Vec<u8>>) -> Result<Option<String>> {
    let text = content.map(String::from_utf8).transpose().ok();
    text.with_context(|| {
        format!("{file} is not UTF-8, so it cannot be edited safely; convert it with iconv")
    })
}

impl Runner<'_> {
    /// Empty where the step has nothing left to change.
    pub(super) fn stage(&self, fix: usize, action: &Action) -> Result<Vec<Staged>> {
        match action {
            Action::EditFile { file, edit } => {
                let old = as_text(file, self.places.read(file)?)?;
                let new = edit.apply_to(file, old.as_deref())?;
                if old.as_ref() == Some(&new) {
                    return Ok(Vec::new());
                }
                let before = self.as_shown(
                    fix,
                    &Place::File(file.clone()),
                    state_of(old.as_deref().map(str::as_bytes)),
                )?;
                Ok(vec![Staged::file(file, before, new.into_bytes(), NEW_FILE_MODE)])
            }
            Action::CopyFile { from, to } => {
                let Some(content) = self.places.content_to_copy(from, to)? else {
                    return Ok(Vec::new());
                };
                let before = self.as_shown(fix, &Place::File(to.clone()), None)?;
                Ok(vec![Staged::file(to, before, content, COPY_MODE)])
            }
            Action::IssueCertificate(certificate) => self.issue(fix, certificate),
            Action::CopyKubeconfig(copy) => self.copy_kubeconfig(fix, copy),
            Action::Rename { file, to } => self.change_to(
                fix,
                Place::Name { file: file.clone(), to: to.clone() },
                Some(to.clone()),
            ),
            Action::SetMetadata { entry, value } => {
                self.change_to(fix, Place::Metadata(entry.clone()), Some(value.clone()))
            }
            Action::SetField { field, value } => {
                let after = (!value.is_null()).then(|| value.to_string());
                self.change_to(fix, Place::Field(field.clone()), after)
            }
            Action::Open(opening) => {
                self.change_to(fix, Place::Opening(opening.clone()), Some(OPEN.to_owned()))
            }
            Action::Delete(deletion) => self.copy_and_delete(fix, deletion),
            Action::CopyConfigMap(copy) => self.copy_config_map(fix, copy),
            Action::Restart { .. }
            | Action::Reload { .. }
            | Action::Await { .. }
            | Action::Approve(_)
            | Action::Renew(_)
            | Action::Require { .. } => Ok(Vec::new()),
        }
    }

    /// Empty if the place is in that state already.
    pub(super) fn change_to(&self, fix: usize, place: Place, after: State) -> Result<Vec<Staged>> {
        let before = self.places.observe(&place)?;
        if before == after {
            return Ok(Vec::new());
        }
        Ok(vec![Change { before: self.as_shown(fix, &place, before)?, place, after }.into()])
    }

    fn create(&self, fix: usize, object: &ObjectRef, manifest: &Value) -> Result<Vec<Staged>> {
        let mut staged =
            self.change_to(fix, Place::ConfigMap(object.clone()), state_of_data(manifest))?;
        staged.iter_mut().for_each(|staged| staged.content = manifest.to_string().into_bytes());
        Ok(staged)
    }

    fn copy_and_delete(&self, fix: usize, deletion: &Deletion) -> Result<Vec<Staged>> {
        let Some(copy) = self.places.copy_for(deletion)? else {
            return Ok(Vec::new());
        };
        let mut staged = self.create(fix, &deletion.copy, &copy)?;
        staged.extend(self.change_to(fix, Place::Original(deletion.clone()), None)?);
        Ok(staged)
    }

    fn copy_config_map(&self, fix: usize, copy: &ConfigMapCopy) -> Result<Vec<Staged>> {
        let ConfigMapCopy { from, to, key, .. } = copy;
        let mut data = self.places.existing_object(from)?["data"].take();
        let text =
            data[key].as_str().with_context(|| format!("{from} has no key {key}"))?.to_owned();
        let edited = copy.edited(&text);
        data[key] = json!(edited.with_context(|| format!("cannot edit the copy of {from}"))?);
        let manifest = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": to.name }, "data": data });
        self.create(fix, to, &manifest)
    }

    fn as_shown(&self, fix: usize, place: &Place, state: State) -> Result<State> {
        let expected = self.journal.with(|history| history.expected(fix, place));
        ensure!(
            expected.as_ref() == Some(&state),
            "{place} has changed since the plan was shown; run `{Program} apply` again to see a new plan"
        );
        Ok(state)
    }

    fn issue(&self, fix: usize, certificate: &ClientCertificate) -> Result<Vec<Staged>> {
        let files = certificate.files();
        let observe = |(file, _): &(FileRef, u32)| {
            let place = Place::File(file.clone());
            self.as_shown(fix, &place, self.places.observe(&place)?)
        };
        let before = files.iter().map(observe).collect::<Result<Vec<_>>>()?;
        let model = as_text(&certificate.model, self.places.read(&certificate.model)?)?;
        let model = Kubeconfig::parse(&model.unwrap_or_default())
            .with_context(|| format!("cannot use {}", certificate.model))?;

        let signer = self.places.site.machine(&certificate.signer)?;
        let issue = || {
            let [authority, clock] =
                signer.ask([Request::File(CA_CERTIFICATE.to_owned()), Request::Clock])?;
            let authority = Bundle::parse(&authority.output()?)?;
            let now = Timestamp::from_second(clock.text()?.trim().parse()?)?;
            let serial = self.take_serial(&certificate.signer)?;
            let request = ClientRequest {
                user: &certificate.user,
                group: &certificate.group,
                serial,
                now,
                days: certificate.days,
            };
            issue_client_certificate(&request, &authority, &|message| {
                let signature = signer
                    .ask_one(Request::Sign { key: CA_KEY.to_owned(), message: message.to_vec() })?;
                Ok(BASE64_STANDARD.decode(signature.output()?)?)
            })
        };
        let issued = issue()
            .with_context(|| format!("cannot issue a certificate on {}", certificate.signer))?;

        let contents = [
            issued.certificate.clone(),
            issued.key.clone(),
            model.with_login(&certificate.user, &issued)?,
        ];
        let staged = files.iter().zip(before).zip(contents);
        Ok(staged
            .map(|(((file, mode), before), content)| {
                Staged::file(file, before, content.into_bytes(), *mode)
            })
            .collect())
    }

    /// Not a [`Change`], because it is never taken back.
    fn take_serial(&self, host: &str) -> Result<u64> {
        let _one_at_a_time = self.serial_turn.lock();
        let file = FileRef { host: Some(host.to_owned()), path: CA_SERIAL.to_owned() };
        let content = self.places.read(&file)?.with_context(|| format!("{file} is missing"))?;
        let serial = serial::after(
            serial::parse(&String::from_utf8_lossy(&content))
                .with_context(|| format!("cannot use {file}"))?,
        );
        self.journal.record(Event::SerialTaken { host: host.to_owned(), serial })?;
        self.places.replace(
            &file,
            &state_of(Some(&content)),
            serial::format(serial).into_bytes(),
            NEW_FILE_MODE,
            None,
        )?;
        Ok(serial)
    }
}
