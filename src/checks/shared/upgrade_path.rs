use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Cx, Need, Unknown},
};

pub struct UpgradePathUnsupported;

impl Check for UpgradePathUnsupported {
    fn needs(&self) -> &'static [Need] {
        &[]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some((running, target)) = cx.release().zip(cx.upgrade_to()) else {
            return Ok(Vec::new());
        };
        let path = running.path_to(target);
        let (summary, advice) = match path.as_deref() {
            Some([] | [_]) => return Ok(Vec::new()),
            // The verdict is then for the first of the two updates.
            Some(_) if running.is_eus_step_to(target) => return Ok(Vec::new()),
            Some(stops @ [next, ..]) => (
                format!("{running} cannot go straight to {target}"),
                format!(
                    "Upgrade to {} in turn. Begin with --upgrade-to {next}.",
                    stops.iter().join(", ")
                ),
            ),
            None if running.major() < target.major() || running.major() > 3 => (
                format!("no upgrade leads from {running} to {target}"),
                "Install a new cluster, and migrate the applications.".to_owned(),
            ),
            None => (
                format!("no cluster can be upgraded to {target}"),
                "The releases are 3.6, 3.7, 3.9, 3.10 and 3.11.".to_owned(),
            ),
        };
        let evidence = Evidence::new("--upgrade-to", format!("{target}, with {running} running"));
        let finding = Finding::new("cluster", summary).with([evidence]).advising(advice);
        Ok(vec![Finding { is_about_the_path: path.is_some(), ..finding }])
    }
}
