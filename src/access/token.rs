//! A kubeconfig's bearer token.
//!
//! kube sends a token without trimming it, and panics if it is no valid header. So ocp-fix takes
//! the token out of the kubeconfig and sets the header itself.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use http::HeaderValue;
use kube::config::AuthInfo;
use secrecy::ExposeSecret;

#[derive(Clone)]
pub struct Token {
    header: HeaderValue,
    /// Read again for each request, since a service account's token is replaced before it expires.
    file: Option<PathBuf>,
}

impl Token {
    pub fn take_from(user: &mut AuthInfo) -> Result<Option<Self>> {
        let inline = user.token.take().filter(|token| !token.expose_secret().trim().is_empty());
        let file = user.token_file.take().filter(|path| !path.is_empty()).map(PathBuf::from);
        let token = match (inline, file) {
            (Some(token), _) => {
                Self { header: header(token.expose_secret()).context("its token")?, file: None }
            }
            (None, Some(file)) => Self {
                header: read(&file).with_context(|| format!("its tokenFile {}", file.display()))?,
                file: file.is_file().then_some(file),
            },
            (None, None) => return Ok(None),
        };
        // A token comes before a credential plugin.
        user.exec = None;
        Ok(Some(token))
    }

    pub fn header(&self) -> HeaderValue {
        let current = self.file.as_deref().and_then(|file| read(file).ok());
        current.unwrap_or_else(|| self.header.clone())
    }
}

fn read(file: &Path) -> Result<HeaderValue> {
    header(&encoding_rs::UTF_8.decode(&fs::read(file)?).0)
}

fn header(token: &str) -> Result<HeaderValue> {
    let token = token.trim();
    ensure!(!token.is_empty(), "it is empty");
    let mut header = HeaderValue::try_from(format!("Bearer {token}"))
        .ok()
        .context("it has a line break or a control character inside")?;
    header.set_sensitive(true);
    Ok(header)
}
