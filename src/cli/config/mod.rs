//! `ocp-fix.toml`: defaults for options, and accepted findings.

mod accepted;
mod defaults;

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;

use self::{accepted::Entry, defaults::Setting};

const NAME: &str = "ocp-fix.toml";

#[derive(Default)]
pub struct Config {
    /// `None` where there is no config.
    pub path: Option<PathBuf>,
    is_named: bool,
    text: String,
    settings: Vec<Setting>,
    accepted: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    #[serde(default)]
    defaults: BTreeMap<Spanned<String>, toml::Value>,
    #[serde(default)]
    accepted: Vec<Entry>,
}

impl Config {
    /// The named file, or else the first that exists. Files are never merged.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let path = match named {
            Some(path) => Some(path.to_owned()),
            None => discover()?,
        };
        let Some(path) = path else {
            return Ok(Self::default());
        };
        let bytes = fs::read(&path)
            .with_context(|| format!("cannot read the config {}", path.display()))?;
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_garbled, "{} is not UTF-8; save it as that", path.display());
        let mut config = Self {
            path: Some(std::path::absolute(path)?),
            is_named: named.is_some(),
            text: text.into_owned(),
            ..Self::default()
        };
        let content: Content = toml::from_str(&config.text).map_err(|error| {
            let start = error.span().unwrap_or_default().start;
            config.error_at(start, error.message())
        })?;
        config.settings = config.settings_from(&content.defaults)?;
        config.accepted = content.accepted;
        Ok(config)
    }

    /// For the report's list of what was read.
    pub fn name(&self) -> Option<String> {
        self.path.as_ref().map(|path| path.display().to_string())
    }

    /// `--config` again, for a suggested command.
    pub fn as_typed(&self) -> Vec<String> {
        let name = self.name().filter(|_| self.is_named);
        name.map_or_else(Vec::new, |name| vec!["--config".to_owned(), name])
    }

    fn error_at(&self, offset: usize, message: impl Display) -> anyhow::Error {
        let before = self.text.bytes().take(offset);
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        anyhow!("{}:{line}: {message}", self.name().unwrap_or_default())
    }
}

fn discover() -> Result<Option<PathBuf>> {
    let personal = etcetera::base_strategy::Xdg::new()
        .map(|folders| folders.config_dir().join("ocp-fix").join(NAME));
    let mut places = std::iter::once(PathBuf::from(NAME)).chain(personal);
    // A dangling link is found too, so that it is reported.
    let Some(path) = places.find(|path| path.symlink_metadata().is_ok()) else {
        return Ok(None);
    };
    // A config can hide findings and name an inventory program, so one left in /tmp is not obeyed.
    let is_trusted = |file: fs::Metadata| {
        [0, rustix::process::geteuid().as_raw()].contains(&file.uid()) && file.mode() & 0o002 == 0
    };
    ensure!(
        path.metadata().map_or(true, is_trusted),
        "{0} is another user's, or anyone can write to it; read it, then pass --config {0}, or --config /dev/null for none",
        path.display()
    );
    Ok(Some(path))
}
