# shellcheck shell=bash
# The cluster's CA, and certificates and kubeconfigs in the form that the installer gives them.

readonly CA=$STATE/ca

# copy_key NAME PATH. RSA keys are slow to make, so each is made once and cached.
copy_key() {
    local cached=$CACHE/keys/$1.key
    alone make_key_once "$cached"
    install -D -m 0600 "$cached" "$2"
}

make_key_once() {
    [[ ! -s $1 ]] || return 0
    openssl genrsa -traditional 2048 2>/dev/null | put 0600 "$1.partial"
    mv "$1.partial" "$1"
}

# make_certificate STEM SUBJECT OPENSSL_OPTION...: writes STEM.crt for STEM.key.
make_certificate() {
    # OpenShift 3 writes no key identifiers.
    openssl req -config /dev/null -new -x509 -sha256 -key "$1.key" -out "$1.crt" -subj "$2" \
        -addext subjectKeyIdentifier=none -addext authorityKeyIdentifier=none "${@:3}"
}

# make_signer STEM NAME DAYS
make_signer() {
    copy_key "${1##*/}" "$1.key"
    make_certificate "$1" "/CN=$2@$EPOCHSECONDS" -days "$3" -set_serial 1 \
        -addext keyUsage=critical,digitalSignature,keyEncipherment,keyCertSign \
        -addext basicConstraints=critical,CA:TRUE
}

create_ca() {
    make_signer "$CA/ca" openshift-signer 1825
    printf 01 >"$CA/ca.serial.txt"
}

# issue STEM KEY_NAME SUBJECT OPENSSL_OPTION...
issue() {
    local serial=$((16#$(<"$CA/ca.serial.txt") + 1))
    printf %02X "$serial" >"$CA/ca.serial.txt"
    copy_key "$2" "$1.key"
    make_certificate "$1" "$3" -CA "$CA/ca.crt" -CAkey "$CA/ca.key" -days 730 -set_serial "$serial" \
        -addext keyUsage=critical,digitalSignature,keyEncipherment \
        -addext basicConstraints=critical,CA:FALSE "${@:4}"
}

# issue_client STEM USER GROUP
issue_client() {
    issue "$1" "$2" "/O=$3/CN=$2" -addext extendedKeyUsage=clientAuth
}

# issue_server STEM HOST [MORE_NAMES]
issue_server() {
    local address
    address=$(address_of "$2")
    issue "$1" "server-$2" "/CN=$address" -addext extendedKeyUsage=serverAuth \
        -addext "subjectAltName=DNS:$2.$DOMAIN,DNS:$address,IP:$address${3:+,$3}"
    cat "$CA/ca.crt" >>"$1.crt"
}

# write_kubeconfig STEM USER [SERVER_HOST]: embeds STEM.crt and STEM.key in STEM.kubeconfig.
write_kubeconfig() {
    local server=${3:-$API_HOST}.$DOMAIN:8443
    render embedded.kubeconfig SERVER="$server" CLUSTER="${server//./-}" USER="$2" \
        CA="$(base64 -w0 "$CA/ca.crt")" CERTIFICATE="$(base64 -w0 "$1.crt")" KEY="$(base64 -w0 "$1.key")" |
        put 0600 "$1.kubeconfig"
}
