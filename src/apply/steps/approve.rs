//! Approves a certificate signing request. No rollback can reverse that.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::DirectStep;
use crate::{
    access::Method,
    apply::{StopRequest, runner::Runner, signals::Stopped},
    journal::Event,
    model::{Decision, Kind, Node, Scope, Service, SigningRequest},
    plan::{Approval, Wanted},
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
        let api_service = Service::query(Scope::object(&Service::of_the_api()));
        let queries = [SigningRequest::NEED.queries(), Node::NEED.queries(), vec![api_service]];
        let facts = self.places.site.look_up(queries.concat())?;
        let cx = facts.cx();
        let (nodes, api_address) = (cx.all::<Node>()?, cx.api_address()?);
        let mut objection = "there is no such request".to_owned();
        for request in cx.signing_requests().into_iter().rev().filter(|it| approval.means(it)) {
            match approval.applicant.vet(request, nodes.clone(), api_address) {
                Ok(_) if request.decision != Decision::Denied => return Ok(request.clone()),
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
        let current = SigningRequest::trim(name.clone(), serde_json::from_value(object.clone())?);
        ensure!(
            current.as_ref() == Some(verified),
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
