# shellcheck shell=bash
# OpenShift's resources, and what its operators would have written to them.

# definition KIND GROUP VERSION SCOPE: with no schema, and a status that anyone may write.
definition() {
    cat <<END
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${1,,}s.$2}
spec:
  group: $2
  scope: $4
  names: {kind: $1, plural: ${1,,}s}
  versions:
    - name: $3
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
END
}

create_objects() {
    {
        definition ClusterVersion config.openshift.io v1 Cluster
        definition ClusterOperator config.openshift.io v1 Cluster
        definition MachineConfig machineconfiguration.openshift.io v1 Cluster
        definition MachineConfigPool machineconfiguration.openshift.io v1 Cluster
        definition APIRequestCount apiserver.openshift.io v1 Cluster
        definition ClusterServiceVersion operators.coreos.com v1alpha1 Namespaced
    } | kube create --validate=false -f - >/dev/null
    wait_for "the healthy state to be accepted" merge healthy "$LAB/four/healthy.yaml"
}

# merge OWNER FILE [OPTION...]: maps are merged into what is there, and lists replace it.
merge() {
    kube apply --server-side --force-conflicts --validate=false --field-manager "$1" -f "${@:2}" >/dev/null
}

bring_about() {
    local fault file
    for fault; do
        file=$LAB/four/faults/$fault.yaml
        [[ -e $file ]] || die "there is no fault $fault; see: lab4 list"
        merge "$fault" "$file"
        # The server takes the status of its own kinds only through the subresource.
        ! grep -q lab/status "$file" || merge "$fault" "$file" --subresource status --selector lab/status
    done
}
