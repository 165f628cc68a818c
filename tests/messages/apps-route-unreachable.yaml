finds:
  - |
    dial tcp: lookup oauth-openshift.apps.lab.example.com on 172.30.0.10:53: no such host
  - |
    dial tcp: lookup console-openshift-console.apps.lab.example.com on 172.30.0.10:53: no such host
  - |
    dial tcp: lookup canary-openshift-ingress-canary.apps.lab.example.com on 172.30.0.10:53: no such host
  - |
    OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.lab.example.com/healthz": EOF
  - |
    RouteHealthAvailable: Get "https://console-openshift-console.apps.lab.example.com": dial tcp 192.0.2.11:443: connect: connection refused
  - |
    CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing)
leaves:
  - |
    INFO Access the OpenShift web-console here: https://console-openshift-console.apps.lab.example.com
