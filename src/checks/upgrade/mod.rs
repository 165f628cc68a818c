//! Whether an upgrade can begin, and whether the last one ended.

mod path;
#[cfg(test)]
mod tests;
mod unfinished;
mod verdict;

pub use self::{
    path::UpgradePathUnsupported,
    unfinished::UpgradeUnfinished,
    verdict::{Answer, UpgradeVerdict},
};
