# shellcheck shell=bash
# Gives certificates other dates, as if they had been issued long ago. No other byte of them changes.

hex() {
    basenc --base16 -w0
}

signer_of() {
    local issuer signer
    issuer=$(openssl x509 -noout -issuer_hash <<<"$1")
    for signer in "$CA"/{ca,etcd-ca,front-proxy-ca,service-signer}; do
        [[ ! -e $signer.crt || $(openssl x509 -noout -hash -in "$signer.crt") != "$issuer" ]] || break
    done
    echo "$signer"
}

# redate PEM END: prints the certificate, valid for the two years up to END in seconds since the epoch.
redate() {
    local der body signature validity=301E time
    der=$(sed /-----/d <<<"$1" | base64 -d | hex)
    for time in $(($2 - 730 * 86400)) "$2"; do
        validity+=170D$(date -u -d "@$time" +%y%m%d%H%M%SZ | tr -d '\n' | hex)
    done
    der=${der/301E170D??????????????????????????170D??????????????????????????/$validity}
    # The signed part follows the outer header, and states its own length.
    body=${der:8:$((8 + 2 * 16#${der:12:4}))}
    signature=$(basenc -d --base16 <<<"$body" | openssl dgst -sha256 -sign "$(signer_of "$1").key" | hex)
    basenc -d --base16 <<<"${der:0:-${#signature}}$signature" | openssl x509 -inform der
}

# redate_pem END first|all: filters the text of a PEM file.
redate_pem() {
    local line block='' is_due=yes cached
    while IFS= read -r line; do
        if [[ $is_due && ($block || $line == *'BEGIN CERTIFICATE'*) ]]; then
            block+=$line$'\n'
        else
            echo "$line"
        fi
        [[ $block == *'END CERTIFICATE'* ]] || continue
        # Copies of one certificate stay alike.
        cached=$CA/redated-$1-$(md5sum <<<"$block" | cut -c 1-32)
        [[ -e $cached ]] || redate "$block" "$1" >"$cached"
        cat "$cached"
        block=''
        [[ $2 == all ]] || is_due=''
    done
}

# redate_file FILE END first|all. For a kubeconfig, "first" is its client certificate.
redate_file() {
    local data keys=client-certificate
    [[ $3 == first ]] || keys+='\|certificate-authority'
    if grep -q '^clusters:' "$1"; then
        while read -r data; do
            sed -i "s|$data|$(base64 -d <<<"$data" | redate_pem "$2" "$3" | base64 -w0)|" "$1"
        done <<<"$(sed -n "s/.*\($keys\)-data: //p" "$1")"
    else
        data=$(redate_pem "$2" "$3" <"$1")
        echo "$data" >"$1"
    fi
}

# expire HOST PATH...: each is a PEM file, or a kubeconfig that embeds its certificate.
expire() {
    local path file end=$((EPOCHSECONDS / 3600 * 3600 - 3600))
    for path in "${@:2}"; do
        file=$(root_of "$1")$path
        [[ ! -L $file ]] || file=$(root_of "$1")$(readlink "$file")
        redate_file "$file" "$end" first
    done
}

# age DAYS: every certificate and CA in the lab ends in so many days. It restarts what reads them.
age() {
    local file host end=$((EPOCHSECONDS + $1 * 86400))
    load_scenario "$(<"$STATE/scenario")"
    while read -r file; do
        redate_file "$file" "$end" all
    done < <(find "$WORK" "$STATE"/hosts/*/root/etc/{origin/{master,node},etcd} -type f \
        \( -name '*.crt' -o -name '*.pem' -o -name '*.kubeconfig' \) 2>/dev/null)
    for host in "${HOSTS[@]}"; do
        on_host "$host" systemctl try-restart --no-block 'etcd.*' '*-master*' 'lab-static-pod-*' '*-node.service'
    done
}
