//! Replaces a kubeconfig. Its content passes through memory only.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::ChangeStep;
use crate::{
    apply::{
        places::{PRIVATE_MODE, Staged, state_of},
        runner::Runner,
    },
    formats::pki::Kubeconfig,
    journal::Place,
    plan::KubeconfigCopy,
};

impl ChangeStep for KubeconfigCopy {
    fn places(&self) -> Vec<Place> {
        vec![Place::File(self.to.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Self { from, to, token } = self;
        let mut text = runner.places.existing_text(from)?;
        if let Some(token) = token {
            let secret = runner.places.existing_object(&token.secret)?;
            let value = secret["data"]["token"].as_str();
            let value =
                value.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
            let value = value.with_context(|| format!("{} holds no token", token.secret))?;
            let model = Kubeconfig::parse(&text).with_context(|| format!("cannot use {from}"))?;
            text = model.with_token(&token.account, &value)?;
        }
        let after = state_of(Some(text.as_bytes()));
        let staged = runner.change_to(fix, Place::File(to.clone()), after)?.pop();
        Ok(Vec::from_iter(staged.map(|it| Staged {
            content: text.into(),
            mode: PRIVATE_MODE,
            ..it
        })))
    }
}
