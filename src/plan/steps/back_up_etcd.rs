//! Backs up a member of etcd on its own host, whether or not it answers.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::EtcdAccess,
    plan::{
        Risk,
        by_hand::{Commands, Function, RunbookWriter},
    },
};

/// Copies the member's data into the run's backups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EtcdBackup {
    pub host: String,
    pub data_dir: String,
    /// For a member that answers. It also gets a snapshot, if the host has `etcdctl`.
    pub access: Option<EtcdAccess>,
}

impl fmt::Display for EtcdBackup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "back up etcd's data in {}", self.data_dir)
    }
}

impl StepKind for EtcdBackup {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::Host(&self.host)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Impossible("etcd's backup stays under /var/lib/ocp-fix, and holds every Secret.")
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let options = self.access.iter().flat_map(EtcdAccess::etcdctl_options);
        let arguments = [self.data_dir.clone()].into_iter().chain(options);
        Commands::new(writer.call(Some(&self.host), &BACK_UP, arguments), None)
    }
}

/// `back_up_etcd DATA_DIR [ETCDCTL_OPTION...]`
const BACK_UP: Function = Function::new(
    r#"
back_up_etcd() {
  umask 077; mkdir -p "$backup/member"
  (($(df -k --output=avail "$backup" | tail -n 1) > 3 * $(du -sk "$1/member" | cut -f 1))) || stop "there is too little room in $backup"
  cp -a "$1/member/snap" "$1/member/wal" "$backup/member/"
  if (($# > 1)) && type etcdctl >/dev/null 2>&1; then ETCDCTL_API=3 etcdctl "${@:2}" snapshot save "$backup/snapshot.db"; fi
}
"#,
);
