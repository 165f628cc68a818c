//! Pools that the update to 4.18 left on the runtime runc.

use anyhow::{Result, ensure};

use super::reboots_of;
use crate::{
    checks::v4::simple::{Fix, Simple, object_called},
    engine::{Evidence, Finding},
    model::{ClusterOperator, ClusterVersion, Cx, Goal, Kind, Need, Node, Pool, Release, Unknown},
    plan::{Action, Deletion, Step},
};

const FIRST_WITH_CRUN: Release = Release::new(4, 18);

pub const PINNED: Simple = Simple::new(&[Pool::NEED, ClusterVersion::NEED], detect).fixed_by(Fix {
    title: "Move each pool to crun",
    undo_breaks: "The nodes reboot once more, and use runc again.",
    also_uses: &[Node::NEED, ClusterOperator::NEED, Need::Alerts],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // A custom pool inherits the workers' configs, and goes with them.
    let pinned =
        cx.pools().filter(|pool| pool.is_pinned_to_runc && cx.release() >= Some(FIRST_WITH_CRUN));
    let finding = |pool: &Pool| {
        let evidence = format!("its config includes {}", Pool::runc_config(&pool.name).name);
        Finding::new(pool.object(), "its nodes still use runc, which is deprecated")
            .with([Evidence::new(pool.object(), evidence)])
    };
    Ok(pinned.map(finding).collect())
}

fn steps(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (_, pool) = object_called::<Pool>(cx, subject)?;
    ensure!(
        !cx.is_updating()? && !pool.paused && !pool.is_behind(),
        "Let the pool finish its present rollout first."
    );
    ensure!(
        pool.is_of_masters()
            || cx.all::<Pool>()?.all(|it| it.is_of_masters() || it.name == pool.name),
        "The custom pools would reboot at the same time. Follow the runbook."
    );
    ensure!(
        !pool.has_runtime_config,
        "A ContainerRuntimeConfig may choose the runtime. Read it, and follow the runbook."
    );
    let deletion = Deletion::of(Pool::runc_config(&pool.name), cx.now());
    let goal =
        Goal::PoolUpdated { pool: pool.name.clone(), replacing: Some(pool.wanted_config.clone()) };
    Ok(vec![Action::Delete(deletion).with([reboots_of(cx, pool)?]), goal.into()])
}
