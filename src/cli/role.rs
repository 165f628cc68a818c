use std::process::ExitCode;

use anyhow::Result;

use super::print;
use crate::report::role;

pub fn run() -> Result<ExitCode> {
    print(&role::manifests()?)?;
    Ok(ExitCode::SUCCESS)
}
