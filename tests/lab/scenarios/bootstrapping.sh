# shellcheck shell=bash
# A healthy cluster whose kubelets ask for a certificate when theirs has expired. Nothing approves it.
cluster 3.11 origin
master master1.example.com
node node1.example.com
node node2.example.com
kubelets_bootstrap

after_start() {
    hand_out_bootstrap_logins
}
