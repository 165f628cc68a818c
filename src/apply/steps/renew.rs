//! Renews a certificate. The CA's key never leaves its master.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use super::DirectStep;
use crate::{
    access::Request,
    apply::{
        StopRequest,
        places::{PRIVATE_MODE, Places, Staged, state_of},
        runner::Runner,
    },
    formats::{
        pki::{Authority, Bundle, Carrier},
        program::Program,
    },
    journal::Event,
    model::key_beside,
    plan::Renewal,
};

impl DirectStep for Renewal {
    /// The journal records this change outside any task. So no failure, signal or `undo` restores
    /// the expired certificate.
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let file = &self.file;
        let old = runner.places.existing_text(file)?;
        let renewed = || {
            let carrier = Carrier::new(&old, self.embedded)?;
            let bundle = carrier.bundle()?;
            let found = bundle.profiles().next().unwrap_or_default();
            if self.is_done_by(&found) {
                return Ok(None);
            }
            ensure!(
                self.means(&found),
                "it has changed since the plan was shown; run `{Program} apply` again"
            );
            carrier.with(&self.sign_again(runner.places, &bundle)?).map(Some)
        };
        let Some(new) = renewed().with_context(|| format!("cannot renew {file}"))? else {
            return Ok(());
        };
        let staged = Staged::file(file, state_of(Some(old.as_bytes())), new.into(), PRIVATE_MODE);
        runner.journal.record(Event::CertificateRenewed(staged.change.clone()))?;
        runner.mark_changed();
        runner.places.make(runner.journal.run(), staged)
    }
}

impl Renewal {
    fn sign_again(&self, places: Places, old: &Bundle) -> Result<String> {
        let Self { issuer, days, .. } = self;
        let (master, _) = places.machine(issuer.host.as_deref())?;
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
