#!/bin/bash
# Stands in for the installer's dispatcher script, which runs only for a managed interface.
set -euo pipefail

! grep -qx NM_CONTROLLED=no /etc/sysconfig/network-scripts/ifcfg-eth0 || exit 0
read -r address _ < <(hostname -I)
echo 'nameserver 192.0.2.1' >/etc/origin/node/resolv.conf
printf '# %s\nsearch cluster.local\nnameserver %s\n' "$0" "$address" >/etc/resolv.conf
