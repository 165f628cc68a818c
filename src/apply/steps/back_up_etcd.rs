//! Backs up a member of etcd on its own host.

use anyhow::{Context, Result};

use super::DirectStep;
use crate::{
    access::Request,
    apply::{StopRequest, runner::Runner},
    plan::EtcdBackup,
};

impl DirectStep for EtcdBackup {
    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let Self { host, data_dir, access } = self.clone();
        let to = format!("{}/etcd", runner.places.backups(runner.journal.run(), Some(&host))?.path);
        let request = |state| Request::BackUpEtcd { state, data_dir, to, access };
        runner.mark_changed();
        let done = runner.places.perform(Some(&host), request);
        done.with_context(|| format!("cannot back up etcd on {host}"))
    }
}
