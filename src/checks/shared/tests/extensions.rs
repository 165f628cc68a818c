use crate::{
    checks::testing::{Case, minutes_ago},
    model::{
        Backend, Endpoints, Kind, ObjectRef, Service, UnavailableApi, ValidatingWebhooks, Webhook,
        WebhookSet, Webhooks,
    },
};

fn unready_for(minutes: i64) -> Backend {
    Backend::Unready { since: minutes_ago(minutes) }
}

fn add_service(case: &mut Case, name: &str, backend: Backend) -> ObjectRef {
    let service = Service::named_in("shop", name);
    let endpoints = match backend {
        Backend::Gone => return service,
        Backend::Serving => Endpoints { has_ready_address: true, changed_at: None },
        Backend::Unready { since } => {
            Endpoints { has_ready_address: false, changed_at: Some(since) }
        }
    };
    case.add(&service, Service::default());
    case.add(&service, endpoints);
    service
}

#[test]
fn an_api_is_deleted_only_if_its_service_is_gone() {
    let with = |minutes, backend| {
        let mut case = Case::healthy("aggregated-api-unavailable", "3.11");
        let api = UnavailableApi {
            object: UnavailableApi::named("v1.metrics"),
            since: minutes_ago(minutes),
            service: add_service(&mut case, "metrics", backend),
            ..UnavailableApi::default()
        };
        case.add(&api.object.clone(), api);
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
fn only_the_dead_hook_of_a_configuration_is_ignored() {
    let with = |release, backend| {
        let mut case = Case::healthy("dead-admission-webhook", release);
        let strict_hooks = [("a", Backend::Serving), ("b", backend)].map(|(name, backend)| {
            Webhook { name: name.into(), service: add_service(&mut case, name, backend) }
        });
        let object = ValidatingWebhooks::named("p");
        let set = WebhookSet {
            object: object.clone(),
            strict_hooks: strict_hooks.into(),
            reminder: None,
        };
        case.add::<ValidatingWebhooks>(&object, Webhooks(set));
        case
    };
    for backend in [Backend::Gone, unready_for(60)] {
        let case = with("4.14", backend);
        assert_eq!(
            case.finds("nothing answers"),
            "validatingwebhookconfiguration/p critical confirmed disruptive"
        );
        assert_eq!(
            case.steps()[1..],
            [format!(
                r#"{0}: set webhooks[b].failurePolicy of {0} to "Ignore""#,
                ValidatingWebhooks::named("p")
            )]
        );
    }
    with("4.14", unready_for(2)).is_silent();
    with("4.14", Backend::Serving).is_silent();
    with("3.11", Backend::Gone).is_silent();
}
