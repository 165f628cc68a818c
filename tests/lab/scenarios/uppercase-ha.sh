# shellcheck shell=bash
# The lockout on three masters. node3 has lower-case credentials that its config does not name yet.
cluster 3.7 atomic-openshift
master master1.example.com
master master2.example.com
master master3.example.com
node node1.example.com
node NODE2.Example.com never-registered
node Node3.example.com not-ready

before_boot() {
    issue_node_credentials node3 node3.example.com
}
