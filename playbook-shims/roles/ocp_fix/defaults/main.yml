---
# Set these with -e or in [OSEv3:vars]. A list may also be written as text with commas.

# The binary: a name on PATH, or a path.
ocp_fix_bin: ocp-fix
# The inventory sources to read, in place of those that Ansible was given.
ocp_fix_inventory: []
# More options for reading the cluster, such as --kubeconfig=FILE or --ssh-user=cloud-user.
ocp_fix_source_args: []
# Checks to leave out, each ID or ID:SUBJECT.
ocp_fix_skip: []
# Also judge by this release. Quote it in YAML, where 3.10 is the number 3.1.
ocp_fix_upgrade_to: ""
# The least severity that fails a scan: info, warning, critical or never. A blocker fails preflight regardless.
ocp_fix_fail_on: critical

# The fixes that remediate.yml applies. Naming one is consent to the restarts that it needs.
ocp_fix_only: []
# Answers to the fixes' questions, each NAME=VALUE.
ocp_fix_choose: []
# After the first node, how many to change at once.
ocp_fix_batch: 1
# How long to wait for each restarted service, or for the sync, such as 90s or 1h. Empty is ocp-fix's own default.
ocp_fix_timeout: ""
