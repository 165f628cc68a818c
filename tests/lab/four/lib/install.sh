# shellcheck shell=bash
# The programs of the OpenShift 4 lab.

readonly PROGRAMS_4=$CACHE/k8s-1.34
readonly OC=$CACHE/oc-4.20

has_programs_4() {
    [[ -x $PROGRAMS_4/bin/kube-apiserver && -x $PROGRAMS_4/bin/etcd && -x $OC/bin/oc ]]
}

install_programs_4() {
    ! has_programs_4 || return 0
    command -v micromamba >/dev/null || die "needs micromamba on PATH to install Kubernetes, etcd and oc"
    micromamba create -q -y -p "$PROGRAMS_4" -c conda-forge \
        kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
    micromamba create -q -y -p "$OC" -c conda-forge openshift-cli=4.20.2
}
