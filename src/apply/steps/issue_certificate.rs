//! Issues a client certificate. The CA's key never leaves its master.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use super::ChangeStep;
use crate::{
    access::Request,
    apply::{
        places::{PUBLIC_MODE, Staged, as_text, state_of},
        runner::Runner,
    },
    formats::pki::{Bundle, ClientRequest, Kubeconfig, issue_client_certificate, serial},
    journal::{Event, Place},
    model::{CA_CERTIFICATE, CA_KEY, CA_SERIAL},
    plan::{ClientCertificate, FileRef},
};

impl ChangeStep for ClientCertificate {
    fn places(&self) -> Vec<Place> {
        self.files().map(|(file, _)| Place::File(file)).into()
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let files = self.files();
        let observe = |(file, _): &(FileRef, u32)| {
            let place = Place::File(file.clone());
            runner.ensure_as_shown(fix, &place, runner.places.observe(&place)?)
        };
        let before = files.iter().map(observe).collect::<Result<Vec<_>>>()?;
        let model = as_text(&self.model, runner.places.read(&self.model)?)?;
        let model = Kubeconfig::parse(&model.unwrap_or_default())
            .with_context(|| format!("cannot use {}", self.model))?;

        let signer = runner.places.site.machine(&self.signer)?;
        let issue = || {
            let [authority, clock] =
                signer.ask([Request::File(CA_CERTIFICATE.to_owned()), Request::Clock])?;
            let authority = Bundle::parse(&authority.output()?)?;
            let now = Timestamp::from_second(clock.text()?.trim().parse()?)?;
            let serial = take_serial(runner, &self.signer)?;
            let request = ClientRequest {
                user: &self.user,
                group: &self.group,
                serial,
                now,
                days: self.days,
            };
            issue_client_certificate(&request, &authority, &|message| {
                let signature = signer
                    .ask_one(Request::Sign { key: CA_KEY.to_owned(), message: message.to_vec() })?;
                Ok(BASE64_STANDARD.decode(signature.output()?)?)
            })
        };
        let issued =
            issue().with_context(|| format!("cannot issue a certificate on {}", self.signer))?;

        let contents = [
            issued.certificate.clone(),
            issued.key.clone(),
            model.with_login(&self.user, &issued)?,
        ];
        let staged = files.iter().zip(before).zip(contents);
        Ok(staged
            .map(|(((file, mode), before), content)| {
                Staged::file(file, before, content.into_bytes(), *mode)
            })
            .collect())
    }
}

/// The new serial file is not journalled as a change, so no rollback restores the old number.
fn take_serial(runner: &Runner, host: &str) -> Result<u64> {
    let _one_at_a_time = runner.serial_lock.lock();
    let file = FileRef { host: Some(host.to_owned()), path: CA_SERIAL.to_owned() };
    let content = runner.places.read(&file)?.with_context(|| format!("{file} is missing"))?;
    let serial = serial::after(
        serial::parse(&String::from_utf8_lossy(&content))
            .with_context(|| format!("cannot use {file}"))?,
    );
    runner.journal.record(Event::SerialTaken { host: host.to_owned(), serial })?;
    runner.places.replace(
        &file,
        &state_of(Some(&content)),
        serial::format(serial).into_bytes(),
        PUBLIC_MODE,
    )?;
    Ok(serial)
}
