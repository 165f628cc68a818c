//! Installs a certificate that the user has brought. Its key passes through memory only.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::json;

use super::ChangeStep;
use crate::{
    apply::{
        places::{PRIVATE_MODE, Places, Staged, state_of},
        runner::Runner,
    },
    formats::pki::Supplied,
    journal::Place,
    plan::{Destination, FileRef, Installation},
};

impl ChangeStep for Installation {
    fn places(&self) -> Vec<Place> {
        match &self.to {
            Destination::Files { certificate, key } => {
                vec![Place::File(key.clone()), Place::File(certificate.clone())]
            }
            Destination::Secret { old, .. } => {
                vec![Place::ConfigMap(old.copy.clone()), Place::Original(*old.clone())]
            }
        }
    }

    fn guard(&self, places: Places) -> Result<()> {
        self.supplied(places).map(drop)
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Supplied { certificates, key: key_text, .. } = self.supplied(runner.places)?;
        let filled = |staged: Vec<Staged>, content: &str| {
            let fill = |it| Staged { content: content.into(), mode: PRIVATE_MODE, ..it };
            Vec::from_iter(staged.into_iter().map(fill))
        };
        let write = |file: &FileRef, text: &str| {
            let after = state_of(Some(text.as_bytes()));
            anyhow::Ok(filled(runner.change_to(fix, Place::File(file.clone()), after)?, text))
        };
        match &self.to {
            Destination::Files { certificate, key } if certificate == key => {
                write(certificate, &(certificates + &key_text))
            }
            Destination::Files { certificate, key } => {
                let [key, certificate] =
                    [write(key, &key_text)?, write(certificate, &certificates)?];
                Ok(key.into_iter().chain(certificate).collect())
            }
            Destination::Secret { old, certificate, key } => {
                let object = &old.object;
                let copy = runner
                    .places
                    .copy_for(old)?
                    .with_context(|| format!("{object} no longer exists"))?;
                let mut secret = runner.places.existing_object(object)?;
                ensure!(secret["data"].is_object(), "{object} has no data; look at its YAML");
                // The installer puts the router's key into the entry of its certificate too.
                let entry = secret["data"][certificate].as_str().unwrap_or_default();
                let had_key = String::from_utf8_lossy(&BASE64_STANDARD.decode(entry)?)
                    .contains("PRIVATE KEY");
                let pem = certificates + if had_key { &key_text } else { "" };
                secret["data"][certificate] = json!(BASE64_STANDARD.encode(pem));
                secret["data"][key] = json!(BASE64_STANDARD.encode(key_text));
                let replaced = runner.change_to(fix, Place::Original(*old.clone()), None)?;
                let mut staged = runner.create(fix, &old.copy, &copy)?;
                staged.extend(filled(replaced, &secret.to_string()));
                Ok(staged)
            }
        }
    }
}

impl Installation {
    fn supplied(&self, places: Places) -> Result<Supplied> {
        let (certificates, key) =
            (places.existing_text(&self.certificate)?, places.existing_text(&self.key)?);
        let supplied = Supplied::vet(&certificates, &key, Timestamp::now())?;
        ensure!(
            supplied
                .chain
                .first()
                .is_some_and(|it| (&it.key_id, it.not_after) == (&self.key_id, self.ends)),
            "{} has changed since it was checked; run the command again",
            self.certificate
        );
        Ok(supplied)
    }
}
