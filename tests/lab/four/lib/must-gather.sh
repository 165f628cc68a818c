# shellcheck shell=bash
# What the default image of `oc adm must-gather` does: it calls `oc adm inspect`.

readonly INSPECTED=(clusterversion/version clusteroperators nodes certificatesigningrequests apiservices
    apirequestcounts machineconfig{s,pools} {mutating,validating}webhookconfigurations volumeattachments
    clusterserviceversions subscriptions installplans catalogsources operatorhubs machines machinehealthchecks
    ingresscontrollers etcds kubeapiservers consoles cloudcredentials authentications namespaces)

must_gather() {
    local root=$1/quay-io-openshift-release-dev-ocp-v4-0-art-dev-sha256-0123abcd kinds=("${INSPECTED[@]:1}")
    # It exits with 1 because the lab has no builds and no image streams, and writes the rest.
    oc adm inspect --dest-dir "$root" "${INSPECTED[0]}" &>"$DIR/inspect.log" || true
    oc adm inspect --dest-dir "$root" --all-namespaces "$(IFS=,; echo "${kinds[*]}")" &>>"$DIR/inspect.log" || true
    [[ -d $root/namespaces ]] || die "oc adm inspect wrote nothing: $(<"$DIR/inspect.log")"
    cp "$root/timestamp" "$1"
}
