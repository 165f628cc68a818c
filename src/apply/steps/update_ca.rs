//! Brings an extended CA to a place that has an older copy of it.

use anyhow::{Context, Result, ensure};

use super::DirectStep;
use crate::{
    access::Request,
    apply::{StopRequest, holders::Overwrite, runner::Runner},
    formats::{pki::Carrier, program::Program},
    plan::CaUpdate,
};

impl DirectStep for CaUpdate {
    /// A holder that does not exist has no copy to update.
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let (Self { holder, source, key_id }, places) = (self, runner.places);
        let update = || {
            let Some(old) = places.text_in(holder)? else { return Ok(()) };
            let (ca, now) = places.authority_in(source)?;
            ensure!(
                ca.first_key().as_ref() == Some(key_id),
                "{source} has changed since the plan was shown; run `{Program} apply` again"
            );
            let new = Carrier::new(&old, holder.is_kubeconfig()).with_authority(&ca)?.into_text();
            runner.overwrite(vec![Overwrite { holder, old, new }], now)?;
            self.trust_anchor().map_or(Ok(()), |file| {
                places.perform(file.host.as_deref(), |state| Request::UpdateTrust { state })
            })
        };
        update().with_context(|| format!("cannot update the CA in {holder}"))
    }
}
