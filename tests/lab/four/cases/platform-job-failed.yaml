- name: a failed job is named, and does not block an update
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: KubeJobFailed
        severity: warning
        namespace: openshift-image-registry
        job_name: image-pruner-28575360
        pod: kube-state-metrics-5d9c7-q4x8n
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning job/openshift-image-registry/image-pruner-28575360]
- name: the job is slow, and has not failed
  alerts:
    - labels:
        alertname: KubeJobNotCompleted
        severity: warning
        namespace: openshift-image-registry
        job_name: image-pruner-28575360
        pod: kube-state-metrics-5d9c7-q4x8n
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
