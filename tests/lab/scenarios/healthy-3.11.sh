# shellcheck shell=bash
# Nothing is wrong: Calico runs everywhere and every node is synced.
cluster 3.11 origin
master master1.example.com
node node1.example.com
node node2.example.com
