//! Renews a certificate. The CA's key never leaves its host.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::DirectStep;
use crate::{
    access::Request,
    apply::{StopRequest, holders::Overwrite, runner::Runner},
    formats::{
        pki::{Bundle, Carrier, KeyId},
        program::Program,
    },
    plan::Renewal,
};

impl DirectStep for Renewal {
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let name = self.holder.file().map_or_else(|| self.holder.to_string(), ToString::to_string);
        self.renew(runner).with_context(|| format!("cannot renew {name}"))
    }
}

impl Renewal {
    fn renew(&self, runner: &Runner) -> Result<()> {
        let (Self { holder, issuer, days, .. }, places) = (self, runner.places);
        let old = places.text_in(holder)?.context("it no longer exists")?;
        let carrier = Carrier::new(&old, holder.is_kubeconfig());
        let bundle = carrier.bundle()?;
        let found = bundle.profiles().next().unwrap_or_default();
        if self.is_done_by(&found) {
            return self.finish_key(runner, &bundle);
        }
        ensure!(
            self.means(&found),
            "it has changed since the plan was shown; run `{Program} apply` again"
        );
        let key = self.new_key.as_ref().map(|_| self.make_key(runner, &bundle)).transpose()?;
        let signed = places.authority_in(issuer).and_then(|(ca, now)| {
            let new =
                places.sign_with(issuer, &ca, |ca| ca.renew(&bundle, now, *days, key.as_deref()));
            Ok((new?, now))
        });
        let (certificate, now) = signed.with_context(|| format!("{issuer} cannot sign it"))?;

        let with_key = |carrier: Carrier| match &key {
            Some(key) => carrier.with_key(&bundle, key).into_text(),
            None => carrier.into_text(),
        };
        let mut changes = Vec::new();
        if let Some(holder) = self.new_key.as_ref().and_then(|it| it.holder.as_ref())
            && let Some(old) = places.text_in(holder)?
        {
            changes.push(Overwrite { holder, new: with_key(Carrier::new(&old, false)), old });
        }
        let new = with_key(carrier.with_certificate(&bundle, &certificate)?);
        changes.push(Overwrite { holder, old, new });
        runner.overwrite(changes, now)
    }

    /// For a key whose write has failed, while that of its certificate has not.
    fn finish_key(&self, runner: &Runner, renewed: &Bundle) -> Result<()> {
        let Some(holder) = self.new_key.as_ref().and_then(|it| it.holder.as_ref()) else {
            return Ok(());
        };
        let is_old =
            |text: &String| KeyId::of_private_key(text.as_bytes()).as_ref() == Some(&self.key_id);
        let Some(old) = runner.places.text_in(holder)?.filter(is_old) else { return Ok(()) };
        let new = self.make_key(runner, renewed)?;
        ensure!(renewed.has_private_key(new.as_bytes()), "{holder} is not its key");
        runner.overwrite(vec![Overwrite { holder, old, new }], Timestamp::now())
    }

    /// It is kept under the old key's id, so a repeat of the step and each copy on the host get the same.
    fn make_key(&self, runner: &Runner, old: &Bundle) -> Result<String> {
        let host = self.holder.file().unwrap_or(&self.issuer).host.as_deref();
        let folder = runner.places.backups(runner.journal.run(), host)?.path;
        let (machine, state) = runner.places.machine(host)?;
        let path = format!("{folder}/successor-of-{}.key", self.key_id);
        let reply = machine.ask_one(Request::NewKey { state, path, kind: old.key_kind() });
        reply.and_then(|it| it.text()).context("no new key could be made")
    }
}
