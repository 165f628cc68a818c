//! Approves a certificate signing request. No rollback can reverse that.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::DirectStep;
use crate::{
    access::Method,
    apply::{StopRequest, runner::Runner, signals::Stopped},
    journal::Event,
    model::{Decision, SigningRequest, SigningRequests},
    plan::{Approval, Wanted},
    sources::{RequestObject, read_nodes, read_signing_requests},
};

impl DirectStep for Approval {
    fn run(&self, runner: &Runner, stop: &StopRequest) -> Result<()> {
        runner.approve(self, stop)
    }
}

impl Runner<'_> {
    /// Returns once the certificate is issued. It is safe to run twice.
    fn approve(&self, approval: &Approval, stop: &StopRequest) -> Result<()> {
        let request = match approval.request {
            Wanted::Named(_) => self.verified_request(approval)?,
            Wanted::Next { .. } => {
                let goal = format!("the kubelet makes its {} request", approval.purpose);
                let timeout = self.timeout_for(approval.is_optional());
                match self.poll(&goal, timeout, stop, || self.verified_request(approval)) {
                    Err(error) if approval.is_optional() && !error.is::<Stopped>() => return Ok(()),
                    request => request?,
                }
            }
        };
        if request.decision == Decision::Pending {
            self.journal.record(Event::RequestApproved { name: request.name.clone() })?;
            self.mark_changed();
            self.send_approval(&request)?;
        }
        self.poll(&format!("{} is signed", request.name), self.settings.timeout, stop, || {
            let object = self.places.existing_object(&request.object())?;
            let is_signed = object["status"]["certificate"].is_string();
            ensure!(is_signed, "it is approved, and has no certificate; see the controllers' log");
            Ok(())
        })
    }

    fn verified_request(&self, approval: &Approval) -> Result<SigningRequest> {
        let api = self.places.site.api()?;
        let SigningRequests { all, api_address } =
            read_signing_requests(&*api)?.unwrap_or_default();
        let nodes = read_nodes(&*api)?;
        let mut objection = "there is no such request".to_owned();
        for request in all.into_iter().rev().filter(|request| approval.means(request)) {
            match approval.applicant.vet(&request, nodes.values(), api_address.as_deref()) {
                Ok(_) if request.decision != Decision::Denied => return Ok(request),
                Ok(_) => objection = format!("{} was denied", request.name),
                Err(why) => objection = format!("{} is not approved: {why}", request.name),
            }
        }
        bail!(objection)
    }

    /// This endpoint accepts no patch. The PUT holds the version, so it fails if the request changed.
    fn send_approval(&self, verified: &SigningRequest) -> Result<()> {
        let name = verified.object();
        let mut object = self.places.existing_object(&name)?;
        let current = serde_json::from_value::<RequestObject>(object.clone())?;
        ensure!(
            current.into_request(&verified.api_version) == *verified,
            "{name} was changed by someone else; scan again"
        );
        object["status"]["conditions"] = json!([{
            "type": "Approved",
            "status": "True",
            "reason": "OcpFixVerified",
            "message": format!("Verified and approved by run {} of ocp-fix", self.journal.run()),
        }]);
        let path = format!("{}/approval", name.path());
        let sent = self.places.site.api()?.call(Method::PUT, &path, Some(&object));
        sent.map(drop).with_context(|| format!("cannot approve {name}"))
    }
}
