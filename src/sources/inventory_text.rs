//! An inventory that exists only as text, such as one inside a pasted report.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::paths::{inventory::record, nothing};
use crate::{
    formats::inventory::{self, Texts},
    model::{Facts, Need},
};

/// The facts that `--offline -i` would give. It reads no file, runs nothing and contacts nothing.
///
/// Evidence has `name` as its source. A syntax error is a fact, in `inventory_error`. A text that
/// has no hosts, or is no inventory at all, is an error.
pub fn facts(name: &str, text: &str, needs: &BTreeSet<Need>) -> Result<Facts> {
    let mut facts = nothing();
    let sources = Texts::from([(name.into(), text.to_owned())]);
    record(&mut facts, name.to_owned(), needs, inventory::load_texts(&sources, &Texts::new()))?;
    let is_inventory = facts.inventory.known().is_some() || facts.inventory_error.is_some();
    ensure!(is_inventory, "{name} has no inventory with hosts");
    Ok(facts)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{
        checks::testing::CATALOG,
        engine::{Finding, Selection, assess},
    };

    fn inventory(variables: &str) -> String {
        format!(
            "\n\n[OSEv3:children]\nmasters\nnodes\netcd\n[OSEv3:vars]\nopenshift_release=v3.7\n\
             {variables}\n[masters]\nm1\n[etcd]\nm1\n[nodes]\nm1\n\
             n1 openshift_node_labels=\"{{'region': 'infra'}}\"\n"
        )
    }

    fn findings(name: &str, text: &str) -> Result<Vec<Finding>> {
        let selection = Selection::default();
        let facts = facts(name, text, &CATALOG.needs(&selection))?;
        Ok(assess(&CATALOG, &facts, &selection).findings)
    }

    #[test]
    fn a_fault_is_found_at_its_line_of_the_report() {
        let found = findings("ticket", &inventory("openshift_deployment_type=okd")).unwrap();
        let [finding] = &found[..] else { panic!("{found:?}") };
        assert_eq!(finding.evidence[0].place(), "ticket:9");
    }

    #[test]
    fn the_files_beside_the_report_are_not_read() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("group_vars")).unwrap();
        fs::write(folder.path().join("group_vars/OSEv3"), "openshift_use_flannel: true").unwrap();
        let name = folder.path().join("ticket").display().to_string();
        let found = findings(&name, &inventory("openshift_deployment_type=origin")).unwrap();
        assert!(found.is_empty(), "{found:?}");
    }

    #[test]
    fn a_syntax_error_is_a_finding_and_a_text_without_hosts_is_an_error() {
        let found = findings("ticket", &inventory("no equals sign")).unwrap();
        assert_eq!(found[0].id, "inventory-syntax");
        assert!(findings("ticket", "[masters]\n").is_err());
    }
}
