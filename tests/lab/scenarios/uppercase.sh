# shellcheck shell=bash
# NodeRestriction locks out two nodes whose certificates have capitals.
cluster 3.7 origin
master master1.example.com
node node1.example.com
node NODE2.Example.com never-registered
node Node3.example.com not-ready
