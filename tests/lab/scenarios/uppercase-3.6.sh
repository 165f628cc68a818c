# shellcheck shell=bash
# node2 works only because 3.6 has no NodeRestriction.
cluster 3.6 origin
master master1.example.com
node node1.example.com
node NODE2.Example.com
