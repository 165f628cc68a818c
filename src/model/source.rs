use serde::{Deserialize, Serialize};

/// How the reading of one source went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    /// Holds what was read.
    Read(String),
    /// Holds why nobody asked for it.
    LeftOut(String),
    /// Holds the cause and the next step.
    Failed(String),
}

impl SourceState {
    pub fn is_left_out(&self) -> bool {
        matches!(self, Self::LeftOut(_))
    }
}

impl Default for SourceState {
    fn default() -> Self {
        Self::LeftOut("not collected".to_owned())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Api,
    Hosts,
    Inventory,
    Logs,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Api, Self::Hosts, Self::Inventory, Self::Logs];

    pub fn label(self) -> &'static str {
        match self {
            Self::Api => "API",
            Self::Hosts => "Hosts",
            Self::Inventory => "Inventory",
            Self::Logs => "Logs",
        }
    }

    /// Its subject in `not_checked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Hosts => "hosts",
            Self::Inventory => "inventory",
            Self::Logs => "logs",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceStates {
    pub api: SourceState,
    pub hosts: SourceState,
    pub inventory: SourceState,
    #[serde(skip_serializing_if = "SourceState::is_left_out")]
    pub logs: SourceState,
    /// The file that these facts were loaded from.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// The `ocp-fix.toml` that is in effect.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
}

impl SourceStates {
    pub fn of(&self, source: Source) -> &SourceState {
        match source {
            Source::Api => &self.api,
            Source::Hosts => &self.hosts,
            Source::Inventory => &self.inventory,
            Source::Logs => &self.logs,
        }
    }
}
