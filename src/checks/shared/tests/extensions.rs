use crate::{
    checks::testing::{Case, known, minutes_ago},
    model::{Backend, ObjectRef, UnavailableApi, Webhook, WebhookSet},
};

fn unready_for(minutes: i64) -> Backend {
    Backend::Unready { since: minutes_ago(minutes) }
}

#[test]
fn an_api_is_deleted_only_if_its_service_is_gone() {
    let with = |minutes, backend| {
        let mut case = Case::healthy("aggregated-api-unavailable", "3.11");
        let object = ObjectRef::new("apiregistration.k8s.io/v1", "apiservice", None, "v1.metrics");
        let api = UnavailableApi {
            object,
            since: minutes_ago(minutes),
            backend,
            ..UnavailableApi::default()
        };
        known(&mut case.facts.cluster.unavailable_apis).push(api);
        case
    };
    assert_eq!(
        with(60, Backend::Gone).finds("does not exist"),
        "apiservice/v1.metrics critical confirmed disruptive"
    );
    assert!(with(60, unready_for(60)).finds("no ready endpoint").ends_with("manual"));
    assert!(with(60, Backend::Serving).finds("has ready endpoints").ends_with("manual"));
    with(2, Backend::Gone).is_silent();
}

#[test]
fn only_the_dead_hook_of_a_configuration_is_set_aside() {
    let with = |release, backend| {
        let mut case = Case::healthy("dead-admission-webhook", release);
        let hook =
            |name: &str, backend| Webhook { name: name.into(), backend, ..Webhook::default() };
        known(&mut case.facts.cluster.webhooks).push(WebhookSet {
            object: ObjectRef::new("v1", "hooks", None, "p"),
            strict_hooks: vec![hook("a", Backend::Serving), hook("b", backend)],
            reminder: None,
        });
        case
    };
    for backend in [Backend::Gone, unready_for(60)] {
        let case = with("4.14", backend);
        assert_eq!(case.finds("nothing answers"), "hooks/p critical confirmed disruptive");
        assert_eq!(
            case.steps()[1..],
            [r#"hooks/p: set webhooks[b].failurePolicy of hooks/p to "Ignore""#]
        );
    }
    with("4.14", unready_for(2)).is_silent();
    with("4.14", Backend::Serving).is_silent();
    with("3.11", Backend::Gone).is_silent();
}
