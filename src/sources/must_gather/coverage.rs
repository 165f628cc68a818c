//! Says how many of the objects of a kind a must-gather has.

use itertools::Itertools;

use super::MustGather;
use crate::{
    model::{Declaration, Gathered, Scope, Unread},
    sources::bundle::Slot,
};

impl MustGather {
    /// Why these files may lack objects of the scope. `None` if they have all.
    pub(super) fn shortfall<'a>(
        &self,
        kind: &Declaration,
        scope: &Scope,
        slots: impl Iterator<Item = &'a Slot>,
    ) -> Option<Unread> {
        let place = Scope { namespace: scope.namespace.clone(), ..Scope::default() };
        let slots = slots.filter(|slot| place.contains(&slot.scope)).collect_vec();
        let has_all = |slot: &&Slot| {
            slot.scope.contains(scope)
                || (self.is_whole && slot.implies_the_rest && kind.gathered != Gathered::Partly)
        };
        if slots.iter().any(has_all) {
            return None;
        }
        let namespace = scope.namespace.as_ref().map(|it| format!(" of {it}"));
        let what = format!("{}{}", kind.id.resource.plural, namespace.unwrap_or_default());
        let reason = match kind.gathered {
            Gathered::Never => format!("ocp-fix does not open the {what} of a must-gather"),
            Gathered::Partly if kind.id.resource.is_namespaced => {
                format!("a must-gather has the {what} of only the namespaces that it looked into")
            }
            Gathered::Partly if kind.documents.is_some() => {
                format!("a must-gather is not known to have all {what}")
            }
            Gathered::Partly => {
                format!("a must-gather has the {what} of only OpenShift's own operators")
            }
            _ if !slots.is_empty() => format!("the must-gather may have only some of the {what}"),
            Gathered::IfAny => {
                format!("the must-gather has no {what}: there were none, or none was gathered")
            }
            Gathered::Always => format!("the must-gather lacks the {what}"),
        };
        Some(Unread { scope: scope.clone(), reason, failed: kind.gathered == Gathered::Always })
    }
}
