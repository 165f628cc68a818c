use std::process::ExitCode;

use anyhow::Result;

use super::{options::CatalogArgs, print};
use crate::{engine::Selection, report::role};

pub fn run(args: &CatalogArgs) -> Result<ExitCode> {
    print(&role::manifests(&args.catalog()?.needs_with_verdict(&Selection::default()))?)?;
    Ok(ExitCode::SUCCESS)
}
