# shellcheck shell=bash
# etcd's members, and with TLS their CA and certificates as the installer lays them out.

readonly ETCD_CA=$CA/etcd-ca

set_up_etcd() {
    each set_up_member "${ETCD_HOSTS[@]}"
    [[ $ETCD_SCHEME == https ]] || return 0
    create_etcd_ca
    each certify_member "${ETCD_HOSTS[@]}"
    each certify_etcd_client "${MASTERS[@]}"
}

member_url() {
    echo "$ETCD_SCHEME://$(address_of "$1")"
}

set_up_member() {
    local host members=()
    for host in "${ETCD_HOSTS[@]}"; do
        members+=("$host.$DOMAIN=$(member_url "$host"):2380")
    done
    render etcd.conf NAME="$1.$DOMAIN" URL="$(member_url "$1")" MEMBERS="$(IFS=, && echo "${members[*]}")" |
        put 0644 "$(root_of "$1")/etc/etcd/etcd.conf"
    install_unit "$1" etcd etcd
    install_unit "$1" NetworkManager NetworkManager
}

# Only the first member has the CA's key.
create_etcd_ca() {
    copy_key etcd-ca "$ETCD_CA.key"
    openssl req -config /dev/null -new -x509 -sha256 -key "$ETCD_CA.key" -out "$ETCD_CA.crt" -days 1825 \
        -subj "/CN=etcd-signer@$EPOCHSECONDS" -addext basicConstraints=critical,CA:TRUE,pathlen:0 \
        -addext keyUsage=critical,digitalSignature,keyEncipherment,keyCertSign -addext subjectKeyIdentifier=hash
    put 0644 "$(root_of "${ETCD_HOSTS[0]}")/etc/etcd/ca/ca.crt" <"$ETCD_CA.crt"
    put 0600 "$(root_of "${ETCD_HOSTS[0]}")/etc/etcd/ca/ca.key" <"$ETCD_CA.key"
}

# issue_for_etcd HOST PATH_WITHOUT_ENDING USAGES. Like the installer's, it names the CA's serial.
issue_for_etcd() {
    local stem
    stem=$(root_of "$1")$2
    copy_key "etcd-${2##*/}-$1" "$stem.key"
    openssl req -config /dev/null -new -x509 -sha256 -key "$stem.key" -out "$stem.crt" -days 1825 \
        -subj "/CN=$1.$DOMAIN" -CA "$ETCD_CA.crt" -CAkey "$ETCD_CA.key" \
        -addext basicConstraints=critical,CA:FALSE -addext keyUsage=digitalSignature,keyEncipherment \
        -addext "extendedKeyUsage=$3" -addext "subjectAltName=IP:$(address_of "$1"),DNS:$1.$DOMAIN" \
        -addext subjectKeyIdentifier=hash -addext authorityKeyIdentifier=keyid,issuer:always
    chmod 0600 "$stem.crt"
}

certify_member() {
    local root
    root=$(root_of "$1")
    issue_for_etcd "$1" /etc/etcd/server serverAuth,clientAuth
    issue_for_etcd "$1" /etc/etcd/peer clientAuth,serverAuth
    put 0600 "$root/etc/etcd/ca.crt" <"$ETCD_CA.crt"
    render etcd-tls.conf >>"$root/etc/etcd/etcd.conf"
    ln -s /opt/k8s/bin/etcdctl "$root/usr/bin/"
}

certify_etcd_client() {
    issue_for_etcd "$1" /etc/origin/master/master.etcd-client clientAuth
    cp "$ETCD_CA.crt" "$(root_of "$1")/etc/origin/master/master.etcd-ca.crt"
}

# The body of etcdClientInfo in master-config.yaml.
etcd_client_info() {
    [[ $ETCD_SCHEME == http ]] ||
        printf '  %s\n' 'ca: master.etcd-ca.crt' 'certFile: master.etcd-client.crt' 'keyFile: master.etcd-client.key'
    echo '  urls:'
    printf "    - $ETCD_SCHEME://%s.$DOMAIN:2379\n" "${ETCD_HOSTS[@]}"
}

start_etcd() {
    local host
    for host in "${ETCD_HOSTS[@]}"; do
        start_units "$host" NetworkManager etcd
    done
    for host in "${ETCD_HOSTS[@]}"; do
        wait_for "etcd on $host" on_host "$host" systemctl is-active etcd
    done
}
