# shellcheck shell=bash
# One fault of each core class: Calico, sync, uppercase CN, CRI-O and separate etcd.
cluster 3.11 origin
master master1.example.com
dedicated_etcd etcd1.example.com
node node1.example.com
node node2.example.com
node NODE3.Example.com not-ready

node_has_calico_label() { [[ $1 != node1 ]]; }
node_can_sync() { [[ $1 != node2 ]]; }

before_boot() {
    sed -i -E 's/^(BOOTSTRAP_CONFIG_NAME=)(.*)/\1"\2"/' "$(node_sysconfig node2)"

    issue_node_credentials node3 NODE3.Example.com
    sed -i 's/^masterKubeConfig: .*/masterKubeConfig: system:node:NODE3.Example.com.kubeconfig\nnodeName: node3.example.com/' \
        "$(node_folder node3)/node-config.yaml"

    sed -i '/^node2\./s/$/ openshift_use_crio=True/' "$WORK/hosts"
    # [nodes] is the last section.
    echo etcd1.example.com >>"$WORK/hosts"
}
