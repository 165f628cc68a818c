# shellcheck shell=bash
# OpenShift's resources. They have their real schemas where OCP_FIX_CORPUS has them, and otherwise none.

readonly REAL_DEFINITIONS=${OCP_FIX_CORPUS:-/nonexistent}/crds/crds.tar.xz

# definitions GROUP/VERSION SCOPE KIND...
definitions() {
    local group=${1%/*} kind name
    for kind in "${@:3}"; do
        name=${kind,,}s.$group
        echo ---
        cat "$DIR/crds/$name.yaml" 2>/dev/null || cat <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $name}
spec:
  group: $group
  scope: $2
  names: {kind: $kind, plural: ${kind,,}s}
  versions:
    - name: ${1#*/}
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
END
    done
}

create_definitions() {
    [[ ! -e $REAL_DEFINITIONS ]] || tar -xf "$REAL_DEFINITIONS" -C "$DIR"
    {
        definitions config.openshift.io/v1 Cluster ClusterVersion ClusterOperator OperatorHub FeatureGate ImageDigestMirrorSet
        definitions machineconfiguration.openshift.io/v1 Cluster MachineConfig MachineConfigPool KubeletConfig
        definitions apiserver.openshift.io/v1 Cluster APIRequestCount
        definitions machine.openshift.io/v1beta1 Namespaced Machine MachineHealthCheck MachineSet
        definitions operator.openshift.io/v1 Cluster Etcd KubeAPIServer Authentication CloudCredential Console
        definitions operator.openshift.io/v1 Namespaced IngressController
        definitions operators.coreos.com/v1alpha1 Namespaced ClusterServiceVersion Subscription InstallPlan CatalogSource
        definitions imageregistry.operator.openshift.io/v1 Cluster Config ImagePruner
        definitions route.openshift.io/v1 Namespaced Route
    } | kube create --validate=false -f - >/dev/null
    kube wait --for condition=Established customresourcedefinitions --all >/dev/null
}
