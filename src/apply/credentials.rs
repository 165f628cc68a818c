//! Renewing certificates and replacing kubeconfigs. No CA's key leaves its master.

use std::sync::atomic::Ordering;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use super::{
    places::{Places, Staged, state_of},
    runner::Runner,
    stage::as_text,
};
use crate::{
    access::Request,
    formats::{
        pki::{Authority, Bundle, Carrier, Kubeconfig},
        program::Program,
    },
    journal::{Event, Place},
    model::key_beside,
    plan::{FileRef, KubeconfigCopy, Renewal},
};

const PRIVATE: u32 = 0o600;

impl Runner<'_> {
    /// The change belongs to no task, so nothing puts the expired certificate back: not a failure,
    /// not a signal and not `undo`. Doing it again does no harm.
    pub(super) fn renew(&self, renewal: &Renewal) -> Result<()> {
        let file = &renewal.file;
        let old = self.places.existing_text(file)?;
        let renewed = || {
            let carrier = Carrier::new(&old, renewal.embedded)?;
            let bundle = carrier.bundle()?;
            let found = bundle.profiles().next().unwrap_or_default();
            if renewal.is_done_by(&found) {
                return Ok(None);
            }
            ensure!(
                renewal.means(&found),
                "it has changed since the plan was shown; run `{Program} apply` again"
            );
            carrier.with(&self.places.sign_again(&bundle, renewal)?).map(Some)
        };
        let Some(new) = renewed().with_context(|| format!("cannot renew {file}"))? else {
            return Ok(());
        };
        let staged = Staged::file(file, state_of(Some(old.as_bytes())), new.into(), PRIVATE);
        self.journal.record(Event::CertificateRenewed(staged.change.clone()))?;
        self.changed.store(true, Ordering::Relaxed);
        self.places.make(self.journal.run(), staged)
    }

    pub(super) fn copy_kubeconfig(&self, fix: usize, copy: &KubeconfigCopy) -> Result<Vec<Staged>> {
        let KubeconfigCopy { from, to, token } = copy;
        let mut text = self.places.existing_text(from)?;
        if let Some(token) = token {
            let secret = self.places.existing_object(&token.secret)?;
            let value = secret["data"]["token"].as_str();
            let value =
                value.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
            let value = value.with_context(|| format!("{} holds no token", token.secret))?;
            let model = Kubeconfig::parse(&text).with_context(|| format!("cannot use {from}"))?;
            text = model.with_token(&token.account, &value)?;
        }
        let after = state_of(Some(text.as_bytes()));
        let staged = self.change_to(fix, Place::File(to.clone()), after)?.pop();
        Ok(Vec::from_iter(staged.map(|it| Staged { content: text.into(), mode: PRIVATE, ..it })))
    }
}

impl Places<'_> {
    fn existing_text(&self, file: &FileRef) -> Result<String> {
        as_text(file, self.read(file)?)?.with_context(|| format!("{file} no longer exists"))
    }

    fn sign_again(&self, old: &Bundle, Renewal { issuer, days, .. }: &Renewal) -> Result<String> {
        let (master, _) = self.machine(issuer.host.as_deref())?;
        let sign = |message: &[u8]| {
            let request = Request::Sign { key: key_beside(&issuer.path), message: message.into() };
            Ok(BASE64_STANDARD.decode(master.ask_one(request)?.output()?)?)
        };
        let renew = || {
            let [own, clock] = master.ask([Request::File(issuer.path.clone()), Request::Clock])?;
            let now = Timestamp::from_second(clock.text()?.trim().parse()?)?;
            let certificate = &Bundle::parse(&own.output()?)?;
            Authority { certificate, sign: &sign }.renew(old, now, *days)
        };
        renew().with_context(|| format!("{issuer} cannot sign it"))
    }
}
