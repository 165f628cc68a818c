//! The last lines of the platform's pods that crash.

use crate::{
    model::{Facts, Pod, PodState, log_tail},
    sources::{Site, progress::Progress},
};

/// Pods that crash together mostly have one cause.
const MAX_PODS: usize = 5;

impl Site {
    /// Most pods of OpenShift 4 have these lines in their status. For any other, it takes a request.
    ///
    /// A log only adds detail, so one that cannot be read is no gap. No other is tried after it.
    pub(in crate::sources) fn read_pod_logs(&self, facts: &mut Facts) {
        let cx = facts.cx();
        let Ok(api) = self.api() else { return };
        let crashing = cx.unready_platform_pods().into_iter().filter_map(|(object, pod)| {
            let trouble = pod.trouble.as_ref().filter(|it| it.log.is_empty())?;
            let is_served = cx.seen_node(pod.node.as_ref()?)?.ready;
            (pod.state == PodState::Crashing && is_served)
                .then_some((object, trouble.container.clone()?))
        });
        for (object, container) in crashing.take(MAX_PODS).collect::<Vec<_>>() {
            let query = form_urlencoded::Serializer::new(String::new())
                .extend_pairs([
                    ("container", &*container),
                    ("tailLines", "40"),
                    ("limitBytes", "65536"),
                ])
                .finish();
            let read = || api.get_text(&format!("{}/log?{query}", object.path()));
            let awaited = format!("the log of {object}");
            let Ok(Some(text)) = Progress::during(0, |it| it.awaiting(&awaited, read)) else {
                return;
            };
            let pods = facts.cluster.objects.collection_mut::<Pod>();
            let pod = pods.get_mut(object.namespace.as_deref(), &object.name);
            if let Some(trouble) = pod.and_then(|pod| pod.trouble.as_mut()) {
                trouble.log = log_tail(&text);
            }
        }
    }
}
