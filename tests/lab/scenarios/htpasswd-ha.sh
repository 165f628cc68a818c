# shellcheck shell=bash
# Three masters whose htpasswd file, and master3's audit log, are out of a static pod's sight.
cluster 3.9 origin
master master1.example.com
master master2.example.com
master master3.example.com
node node1.example.com

before_boot() {
    local host kind=HTPasswdPasswordIdentityProvider file=/etc/origin/users
    for host in "${MASTERS[@]}"; do
        echo admin:lab-planted-secret | put 0600 "$(root_of "$host")$file"
        sed -i "/^      url: ldaps/a\\  - name: local\n    provider:\n      file: $file\n      kind: $kind" \
            "$(root_of "$host")/etc/origin/master/master-config.yaml"
    done
    echo 'auditConfig: {auditFilePath: /var/log/audit-ocp.log}' \
        >>"$(root_of master3)/etc/origin/master/master-config.yaml"

    sed -i -e '/^ansible_user=/a openshift_master_manage_htpasswd=false' \
        -e "/^ansible_user=/a openshift_master_identity_providers=[{'kind': '$kind', 'filename': '$file'}]" \
        "$WORK/hosts"
}
