# shellcheck shell=bash
# A full scan over SSH, beside a bare login and Ansible reading one file.

row_ssh() {
    lab_up
    share_containers
    # A fault that only a reading of the host shows.
    lab on node2 sed -i 's/^BOOTSTRAP_CONFIG_NAME=/&missing-/' /etc/sysconfig/origin-node
    compare_ssh 5
    $IS_SMALL || compare_ssh 50
}

compare_ssh() {
    local hosts=$1 scan=ssh-$1 login=ssh-true-$1 ansible=ansible-raw-$1 of_login of_ansible targets=()
    shared_inventory "$hosts" >inventory.ini
    sed -n '/^\[nodes\]/,$ s/ .*//p' inventory.ini >names
    for _ in $(runs 3); do
        measure "$scan" 1 "$OCP_FIX" scan -i inventory.ini --forks 20 -o json
        expect .sources.hosts "{read: \"$hosts of $hosts read\"}"
        expect '.sources.api | keys' '["read"]'
        expect_findings '{"node-config-unsynced": 1}'
        measure "$login" 0 xargs -a names -P 20 -I HOST ssh HOST true
        # Without ControlPersist, so that no run reuses the connections of the one before.
        measure "$ansible" 0 env ANSIBLE_SSH_ARGS='-o ControlMaster=no' \
            ansible nodes -i inventory.ini --forks 20 -m raw -a 'cat /etc/origin/node/node-config.yaml'
        expect_lines 'kind: NodeConfig' "$hosts"
    done

    of_login=$(ratio "$scan" "$login") of_ansible=$(ratio "$scan" "$ansible")
    ((hosts < 50)) || targets=('at most 1.3×' "$of_login <= 1.3" 'under 1×' "$of_ansible < 1")
    add_line "SSH, $hosts hosts" "$(figures "$scan")" "\`ssh true\`: $(figures "$login")" \
        "$(calculate '%.2f× the time' "$of_login")" "${targets[@]:0:2}"
    add_line "SSH, $hosts hosts" "$(figures "$scan")" "\`ansible -m raw\`: $(figures "$ansible")" \
        "$(calculate '%.2f× the time' "$of_ansible")" "${targets[@]:2}"
}
