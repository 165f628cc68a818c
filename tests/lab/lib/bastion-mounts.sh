#!/bin/bash
# usage: bastion-mounts.sh BASTION_FOLDER FOLDER_TO_KEEP... -- COMMAND...
# Runs in a new mount namespace, and becomes COMMAND.
set -euo pipefail

bastion=$1
shift
while [[ $1 != -- ]]; do
    # The bastion's home is about to cover /root.
    if [[ $1 == /root/* && -d $1 ]]; then
        mkdir -p "$bastion/home/${1#/root/}"
        mount -n --rbind "$1" "$bastion/home/${1#/root/}"
    fi
    shift
done
shift

mount -n --rbind "$bastion/home" /root
mount -n --bind "$bastion/hosts" /etc/hosts
# The machine's default inventory must not be taken for the lab's.
[[ ! -d /etc/ansible ]] || mount -n -t tmpfs tmpfs /etc/ansible
exec "$@"
