//! Extends a CA, on the host that has its key.

use anyhow::{Context, Result, ensure};

use super::DirectStep;
use crate::{
    apply::{StopRequest, holders::Overwrite, runner::Runner},
    formats::{pki::Carrier, program::Program},
    plan::{CaExtension, Holder},
};

impl DirectStep for CaExtension {
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let (Self { file, days, keeps_serial, .. }, places) = (self, runner.places);
        let extend = || {
            let old = places.existing_text(file)?;
            let (ca, now) = places.authority_in(file)?;
            ensure!(
                ca.first_key().as_ref() == Some(&self.key_id),
                "it has changed since the plan was shown; run `{Program} apply` again"
            );
            if ca.first().not_after > self.ends {
                return Ok(());
            }
            let extended =
                places.sign_with(file, &ca, |it| it.extend(now, *days, *keeps_serial))?;
            let new = Carrier::new(&old, false).with_certificate(&ca, &extended)?.into_text();
            let holder = &Holder::File { file: file.clone(), embedded: false };
            runner.overwrite(vec![Overwrite { holder, old, new }], now)
        };
        extend().with_context(|| format!("cannot extend {file}"))
    }
}
