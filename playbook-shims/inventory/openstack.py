#!/usr/bin/env python
"""openshift-ansible's OpenStack inventory, with dedicated etcd hosts kept out of `nodes`.

Before 3.11.37 they are in it, and the installer then demands a node group for them.
Pass this file to -i in place of playbooks/openstack/inventory.py. If that is not where the
RPM puts it, name it in OCP_FIX_OPENSTACK_INVENTORY.

Runs on Python 2.7 and 3.
"""

import json
import os
import subprocess
import sys

VARIABLE = "OCP_FIX_OPENSTACK_INVENTORY"
DEFAULT = "/usr/share/ansible/openshift-ansible/playbooks/openstack/inventory.py"

NODE_GROUPS = ("nodes", "openstack_nodes")
# A host in one of these is a node, whether or not it also runs etcd.
NODE_ROLES = (
    "masters",
    "openstack_infra_nodes",
    "openstack_compute_nodes",
    "openstack_cns_nodes",
)


def members(inventory, group):
    # type: (dict[str, dict[str, list[str]]], str) -> list[str]
    return inventory.get(group, {}).get("hosts", [])


def separate_etcd(inventory):
    # type: (dict[str, dict[str, list[str]]]) -> None
    nodes = {host for role in NODE_ROLES for host in members(inventory, role)}
    dedicated = set(members(inventory, "etcd")) - nodes
    for group in NODE_GROUPS:
        hosts = members(inventory, group)
        hosts[:] = [host for host in hosts if host not in dedicated]
    cluster = inventory["OSEv3"]["hosts"]
    cluster.extend(sorted(dedicated - set(cluster)))


def main():
    # type: () -> None
    if sys.argv[1:] not in ([], ["--list"]):
        sys.exit("usage: openstack.py --list")
    script = os.path.abspath(os.environ.get(VARIABLE) or DEFAULT)
    try:
        inventory = json.loads(subprocess.check_output([script, "--list"]).decode("utf-8"))
        separate_etcd(inventory)
    except OSError as error:
        sys.exit("cannot run %s (%s); name the inventory script in %s" % (script, error.strerror, VARIABLE))
    except subprocess.CalledProcessError:
        sys.exit("%s failed; check the OpenStack credentials, and run it with --list" % script)
    except (AttributeError, KeyError, TypeError, ValueError):
        sys.exit("%s printed no OpenShift inventory; run it with --list to see why" % script)
    print(json.dumps(inventory, indent=4, sort_keys=True))


if __name__ == "__main__":
    main()
