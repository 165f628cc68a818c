# Each fix that only OpenShift 4 has: the fault that calls for it, and the object that it changes.
# A fix that waits for an operator has a file in reactions/. The lab takes them in this order.
- {id: update-channel-wrong, fault: old-channel, changes: clusterversion/version, upgrade_to: "4.16"}
- {id: cluster-version-overrides, fault: overrides, changes: clusterversion/version, upgrade_to: "4.16"}
- {id: cluster-version-operator-down, fault: version-operator-stopped, changes: deployment/cluster-version-operator}
- {id: cloud-credential-unconfirmed, fault: manual-credentials, changes: cloudcredential/cluster, upgrade_to: "4.16"}
- {id: admin-ack-required, fault: not-ready-for-4.16, changes: configmap/admin-acks, upgrade_to: "4.16"}
- {id: operator-unmanaged, fault: console-unmanaged, changes: console/cluster}
- {id: static-pod-rollout-stuck, fault: installer-failed, changes: kubeapiserver/cluster}
- {id: router-cannot-schedule, fault: third-router, changes: ingresscontroller/default}
- {id: node-cordoned, fault: cordoned, changes: node/worker-0, upgrade_to: "4.16"}
- {id: master-pool-max-unavailable, fault: two-masters-at-once, changes: machineconfigpool/master}
- {id: machine-health-check-paused, fault: health-check-paused, changes: machinehealthcheck/workers}
- {id: olm-install-plan-unapproved, fault: plan-waits, changes: installplan/install-backup}
- {id: olm-catalog-unreachable, fault: disconnected, changes: operatorhub/cluster, upgrade_to: "4.16"}
- {id: mco-rendered-config-missing, fault: rendered-config-deleted, changes: node/worker-0}
- {id: mcp-paused, fault: pool-paused, changes: machineconfigpool/worker}
- {id: runc-deprecated, fault: runc-on-4.18, changes: machineconfig/00-override-worker-generated-crio-default-container-runtime}
