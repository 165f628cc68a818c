# shellcheck shell=bash
# etcd, the API server and the controllers. All that they have is in $DIR, and one loopback port.

readonly SERVERS=(kube-controller-manager kube-apiserver etcd)
readonly CONTROLLERS=disruption,csrsigning

require_cluster() {
    [[ -e $DIR/etcd.pid ]] || die "$DIR holds no lab; start one with: lab4 up DIR"
}

kube() {
    env -i "$PROGRAMS_4/bin/kubectl" --kubeconfig "$DIR/admin.kubeconfig" --cache-dir "$DIR/cache" "$@"
}

oc() {
    env -i HOME="$DIR" KUBECONFIG="$DIR/admin.kubeconfig" EDITOR=/bin/true "$OC/bin/oc" "$@"
}

# start_server PROGRAM ARGUMENT...: with none of the caller's variables, so with no proxy.
start_server() {
    env -i setsid "$PROGRAMS_4/bin/$1" "${@:2}" </dev/null &>"$DIR/$1.log" &
    echo $! >"$DIR/$1.pid"
    disown
}

# Its number may be another process's by now, but that one would not work in $DIR.
is_running() {
    [[ -e $DIR/$1.pid && $(readlink "/proc/$(<"$DIR/$1.pid")/cwd") == "$DIR" ]]
}

has_ended() {
    ! is_running "$1"
}

start_servers() {
    has_programs_4 || die "not installed; run: lab4 install"
    mkdir -m 0700 "$DIR" || die "the lab needs a folder of its own, which must not exist yet"
    cd "$DIR" || exit
    make_keys
    # These are names of sockets in $DIR.
    start_server etcd --data-dir etcd --logger zap \
        --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 \
        --listen-peer-urls unix://peer:0 --initial-advertise-peer-urls unix://peer:0 \
        --initial-cluster default=unix://peer:0
    wait_for etcd test -S "$DIR/client:0"
    # The server exits at once if its port is taken.
    for _ in 1 2 3 4 5; do
        start_api $((20000 + SRANDOM % 12000))
        wait_for "the API server" is_ready_or_gone
        has_ended kube-apiserver || break
    done
    is_running kube-apiserver || die "the API server does not start; see $DIR/kube-apiserver.log"
    start_server kube-controller-manager --kubeconfig admin.kubeconfig --secure-port 0 \
        --leader-elect=false --controllers "$CONTROLLERS" \
        --cluster-signing-cert-file ca.crt --cluster-signing-key-file ca.key
}

is_ready_or_gone() {
    kube get --raw /readyz --request-timeout 5s || has_ended kube-apiserver
}

# With aggregator routing, a Service without endpoints is never dialled. A kubelet is dialled by its
# loopback address, so no name is looked up.
start_api() {
    write_admin_kubeconfig "$1"
    start_server kube-apiserver --etcd-servers unix://client:0 \
        --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$1" \
        --endpoint-reconciler-type none --enable-aggregator-routing --kubelet-preferred-address-types InternalIP \
        --service-cluster-ip-range 127.30.0.0/16 \
        --tls-cert-file api.crt --tls-private-key-file api.key --client-ca-file ca.crt \
        --service-account-issuer https://127.0.0.1 \
        --service-account-key-file api.crt --service-account-signing-key-file api.key \
        --authorization-mode Node,RBAC --disable-admission-plugins ServiceAccount,TaintNodesByCondition
}

# new_certificate STEM SUBJECT OPENSSL_OPTION...
new_certificate() {
    openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
        -keyout "$DIR/$1.key" -out "$DIR/$1.crt" -subj "$2" "${@:3}" 2>>"$DIR/openssl.log"
}

make_keys() {
    local signed=(-CA "$DIR/ca.crt" -CAkey "$DIR/ca.key")
    new_certificate ca /CN=lab-signer -addext basicConstraints=critical,CA:TRUE
    new_certificate api /CN=api "${signed[@]}" -addext subjectAltName=IP:127.0.0.1
    new_certificate admin /O=system:masters/CN=system:admin "${signed[@]}" -addext extendedKeyUsage=clientAuth
}

write_admin_kubeconfig() {
    render embedded.kubeconfig SERVER="127.0.0.1:$1" CLUSTER=lab USER=system:admin \
        CA="$(base64 -w0 "$DIR/ca.crt")" CERTIFICATE="$(base64 -w0 "$DIR/admin.crt")" \
        KEY="$(base64 -w0 "$DIR/admin.key")" >"$DIR/admin.kubeconfig"
}

stop_servers() {
    local server
    for server in "${SERVERS[@]}"; do
        has_ended "$server" || kill -KILL "$(<"$DIR/$server.pid")"
        wait_for "$server to end" has_ended "$server"
    done
    rm -rf --one-file-system "$DIR"
}
