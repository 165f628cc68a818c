//! Getting back into a cluster whose certificates had expired, ocp-fix's own among them.

use anyhow::{Context, Error, Result};

use super::{Site, site::NoLogin};
use crate::{
    access::{ApiError, ApiLogin, ExpiredLogin, Request},
    model::{ADMIN_KUBECONFIG, Facts},
};

impl Site {
    pub(super) fn admin_login(&self, master: &str) -> Result<ApiLogin> {
        let origin = format!("{master}:{ADMIN_KUBECONFIG}");
        let reply = self.machine(master)?.ask_one(Request::File(ADMIN_KUBECONFIG.to_owned()));
        let kubeconfig = reply
            .and_then(|reply| reply.text())
            .with_context(|| format!("pass --kubeconfig, since {origin} cannot be read"))?;
        Ok(ApiLogin::Text { origin, kubeconfig })
    }

    /// For an expired copy of a master's `admin.kubeconfig`, the original if that is still valid.
    pub(super) fn renewed_login(&self, failure: &Error, facts: &Facts) -> Option<ApiLogin> {
        let expired = failure.downcast_ref::<ExpiredLogin>()?;
        let master = facts.masters().find(|master| {
            master.certificates.known().into_iter().flat_map(|all| &all.held).any(|held| {
                held.path == ADMIN_KUBECONFIG
                    && Some(&held.certificate.key_id) == expired.key_id.as_ref()
                    && held.certificate.not_after > jiff::Timestamp::now()
            })
        })?;
        self.admin_login(&master.name).ok()
    }

    /// Goes on as the master's administrator, if `failure` is for want of a working login.
    pub fn log_in_again(&self, failure: &Error, master: &str) -> Result<()> {
        if failure.is::<NoLogin>() || matches!(failure.downcast_ref(), Some(ApiError::Unauthorized))
        {
            self.switch_login(&self.admin_login(master)?)?;
        }
        Ok(())
    }
}
