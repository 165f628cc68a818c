# shellcheck shell=bash
# Nothing is wrong. node2 keeps mixed-case files that nothing points at.
cluster 3.9 atomic-openshift
master master1.example.com
node node1.example.com
node node2.example.com

before_boot() {
    issue_node_credentials node2 NODE2.Example.com
}
