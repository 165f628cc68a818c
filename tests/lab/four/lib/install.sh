# shellcheck shell=bash
# The programs of the OpenShift 4 lab.

readonly PROGRAMS_4=$CACHE/k8s-1.34

has_programs_4() {
    [[ -x $PROGRAMS_4/bin/kube-apiserver && -x $PROGRAMS_4/bin/kubectl && -x $PROGRAMS_4/bin/etcd ]]
}

install_programs_4() {
    ! has_programs_4 || return 0
    command -v micromamba >/dev/null || die "needs micromamba on PATH to install Kubernetes and etcd"
    micromamba create -q -y -p "$PROGRAMS_4" -c conda-forge \
        kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
}
