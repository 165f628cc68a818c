//! Reports for a terminal.

mod findings;
mod plan;
mod record;
mod run;
mod scan;

use itertools::Itertools;

pub use self::{
    findings::write_findings,
    plan::write_plan,
    record::record,
    run::{run, write_overview},
    scan::{scan, write_not_checked, write_sources},
};

const MAX_NAMES: usize = 12;

pub fn name_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let listed = names.by_ref().take(MAX_NAMES).join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
