//! Approving a certificate signing request. A person does the verifying.

use itertools::Itertools;

use super::{Author, Commands, Script, Shell};
use crate::{
    model::{NODES_GROUP, Purpose},
    plan::{Approval, Wanted},
};

const ASK_WHICH: &str = r#"
oc get certificatesigningrequests
read -rp 'The name of the new request, or nothing: ' name </dev/tty
[[ $name ]] || exit 0
"#;
const SHOW_AND_APPROVE: &str = r#"
oc get "certificatesigningrequest/$name" -o go-template='Requestor: {{.spec.username}}{{"\n"}}Usages: {{.spec.usages}}{{"\n"}}'
oc get "certificatesigningrequest/$name" -o go-template='{{.spec.request}}' | base64 -d |
  openssl req -noout -text | grep -E 'Subject:|DNS:|IP Address:'
read -rp 'Approve it for good? [yes/no] ' answer </dev/tty
[[ $answer == yes ]] || stop "it is not approved"
oc adm certificate approve -- "$name"
"#;

impl Author<'_> {
    pub(super) fn approve(&self, approval: &Approval) -> Commands {
        let Approval { applicant, purpose, request } = approval;
        let script = match request {
            Wanted::Named(name) => Script::new().set("name", name),
            Wanted::Next { .. } => Script::new().then(ASK_WHICH),
        };
        let names = match purpose {
            Purpose::Client => "It has no DNS name or address.",
            Purpose::Serving => "Its names and addresses are the node's own.",
        };
        let note = format!(
            "Say yes only if all this holds. The requestor is {}. The usages are {} and key \
             usages alone. The subject is O={NODES_GROUP}, CN={}. {names}",
            applicant.requestors(*purpose).iter().join(" or "),
            purpose.usage(),
            applicant.user(),
        );
        let run = script.then(SHOW_AND_APPROVE).on(&Shell::Bastion);
        Commands { run, note: Some(note), ..Commands::default() }
    }
}
