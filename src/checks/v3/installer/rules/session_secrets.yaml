# session-secrets-invalid. Only the number of the secrets and their lengths are collected.

- variables: &auth [openshift_master_session_auth_secrets]
  releases: 3.10 to 3.11
  when: |-
    name in outlines
    && outlines[name].type != 'null'
    && has(outlines.openshift_master_session_encryption_secrets)
    && cel.bind(other, outlines.openshift_master_session_encryption_secrets,
    outlines[name].type != 'list' || other.type != 'list' || outlines[name].items != other.items)
  says: and the encryption secrets are not two lists of one length
  fails: "$=['a', 'b']\nopenshift_master_session_encryption_secrets=['c']"
  passes: "$=['a']\nopenshift_master_session_encryption_secrets=['c']"

- variables: *auth
  releases: 3.10 to 3.11
  when: name in vars && !has(vars.openshift_master_session_encryption_secrets)
  says: is set without openshift_master_session_encryption_secrets
  fails: $=['a']
  passes: "$=['a']\nopenshift_master_session_encryption_secrets={{ lookup('env', 'X') }}"

- variables: &encryption [openshift_master_session_encryption_secrets]
  releases: 3.10 to 3.11
  when: name in vars && !has(vars.openshift_master_session_auth_secrets)
  says: is set without openshift_master_session_auth_secrets
  fails: $=['a']
  passes: "$=['a']\nopenshift_master_session_auth_secrets=['b']"

- variables: *auth
  releases: 3.10 to 3.11
  when: name in outlines && outlines[name].lengths.exists(it, it < 32)
  says: has a secret of under 32 characters
  fails: $=['0123456789012345678901234567890']
  passes: $=['01234567890123456789012345678901', '{{ vaulted }}']

- variables: *encryption
  releases: 3.10 to 3.11
  when: name in outlines && outlines[name].lengths.exists(it, !(it in [16, 24, 32]))
  says: has a secret that is not 16, 24 or 32 characters long
  fails: $=['0123456789012345', '01234567890123456']
  passes: $=['0123456789012345', '012345678901234567890123']
