use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{Cx, Kind, Machine, Need, Unknown},
};

pub struct MachineFailed;

impl Check for MachineFailed {
    fn needs(&self) -> &'static [Need] {
        &[Machine::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.seen::<Machine>().filter(|machine| machine.phase == "Failed").map(finding).collect())
    }
}

fn finding(Machine { object, is_master, node, error, .. }: &Machine) -> Finding {
    let error = error.as_deref().unwrap_or("no errorMessage");
    let finding = Finding::new(object, "has failed, and the machine API does not try again")
        .with([Evidence::new(object, format!("phase Failed: {error}"))])
        .with(node.iter().map(|node| Evidence::new(object, format!("its node is {node}"))));
    match is_master {
        true => {
            finding.advising("It is a master. Check etcd's members before you delete the Machine.")
        }
        false => finding
            .at_most(Severity::Warning)
            .advising("Remove the cause, then delete the Machine."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::testing::Case;

    fn with(phase: &str, is_master: bool) -> Case {
        let mut case = Case::healthy("machine-failed", "4.14");
        let object = Machine::named_in("api", "m");
        case.add(
            &object.clone(),
            Machine { object, is_master, phase: phase.into(), ..Machine::default() },
        );
        case
    }

    #[test]
    fn only_the_phase_failed_counts_and_a_master_is_critical() {
        assert_eq!(
            with("Failed", false).finds("has failed"),
            "machine/api/m warning confirmed manual"
        );
        assert_eq!(
            with("Failed", true).finds("has failed"),
            "machine/api/m critical confirmed manual"
        );
        for phase in ["", "Provisioning", "Running", "Deleting"] {
            with(phase, true).is_silent();
        }
    }
}
