- name: its Service has no ready pod
  faults: [dead-webhook]
  objects:
    - &service
      apiVersion: v1
      kind: Service
      metadata: {name: policy, namespace: default, creationTimestamp: "2024-04-01T09:00:00Z"}
      spec: {ports: [{port: 443}]}
  files: &unready
    namespaces/default/core/endpoints.yaml:
      items:
        - apiVersion: v1
          kind: Endpoints
          metadata:
            name: policy
            namespace: default
            annotations: {endpoints.kubernetes.io/last-change-trigger-time: "2024-05-01T12:00:00Z"}
          subsets: [{notReadyAddresses: [{ip: 10.128.2.7}]}]
  finds: [critical validatingwebhookconfiguration/policy blocks]
  says: [has no ready endpoint]
- name: its pod was replaced two minutes ago
  faults: [dead-webhook]
  objects: [*service]
  files: *unready
  at: "12:02"
- name: its Service is gone
  faults: [dead-webhook]
  files:
    namespaces/default/core/services.yaml: {items: []}
  finds: [critical validatingwebhookconfiguration/policy blocks]
  says: [does not exist]
- name: it lets requests pass when nothing answers
  faults: [dead-webhook]
  objects:
    - *service
    - kind: ValidatingWebhookConfiguration
      metadata: {name: policy}
      webhooks:
        - name: secrets.policy.example.com
          failurePolicy: Ignore
          sideEffects: None
          admissionReviewVersions: [v1]
          clientConfig: {service: {namespace: default, name: policy}}
          rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
  files: *unready
