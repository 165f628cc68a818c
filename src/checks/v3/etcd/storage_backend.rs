use crate::{
    engine::{Check, Evidence, Finding},
    model::{Cx, Host, MASTER_CONFIG, Need, Release, Unknown},
};

const FIRST_THAT_ASKS: Release = Release::new(3, 7);

pub struct StorageNotV3;

impl Check for StorageNotV3 {
    fn needs(&self) -> &'static [Need] {
        &[Need::MasterConfigs]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let is_asked = cx.upgrade_to() >= Some(FIRST_THAT_ASKS);
        let lacks_it =
            |master: &&Host| master.master_config.known().is_some_and(|it| it.lacks_etcd3_backend);
        let finding = |master: &Host| {
            let evidence = "apiServerArguments.storage-backend is not [etcd3]";
            Finding::new(
                master.subject(),
                "the upgrade playbook refuses a master without etcd v3 storage",
            )
            .with([Evidence::in_file(master, MASTER_CONFIG, evidence)])
        };
        Ok(cx.masters().filter(|_| is_asked).filter(lacks_it).map(finding).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::testing::Case;

    #[test]
    fn the_old_storage_stops_only_an_upgrade() {
        let mut case = Case::healthy("etcd-storage-not-v3", "3.6");
        case.master_config().lacks_etcd3_backend = true;
        case.is_silent();
        case.facts.upgrade_to = Some(FIRST_THAT_ASKS);
        assert_eq!(case.finds("refuses"), "master1 warning confirmed manual");
        case.master_config().lacks_etcd3_backend = false;
        case.is_silent();
    }
}
