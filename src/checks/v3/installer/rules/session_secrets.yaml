# session-secrets-invalid. Only the number of the secrets and their lengths are collected.

- variables: &auth [openshift_master_session_auth_secrets]
  releases: 3.10 to 3.11
  is: !unpaired_with openshift_master_session_encryption_secrets
  says: and the encryption secrets are not two lists of one length
  fails: "$=['a', 'b']\nopenshift_master_session_encryption_secrets=['c']"
  passes: "$=['a']\nopenshift_master_session_encryption_secrets=['c']"

- variables: *auth
  releases: 3.10 to 3.11
  is: set
  while: {openshift_master_session_encryption_secrets: unset}
  says: is set without openshift_master_session_encryption_secrets
  fails: $=['a']
  passes: "$=['a']\nopenshift_master_session_encryption_secrets={{ lookup('env', 'X') }}"

- variables: &encryption [openshift_master_session_encryption_secrets]
  releases: 3.10 to 3.11
  is: set
  while: {openshift_master_session_auth_secrets: unset}
  says: is set without openshift_master_session_auth_secrets
  fails: $=['a']
  passes: "$=['a']\nopenshift_master_session_auth_secrets=['b']"

- variables: *auth
  releases: 3.10 to 3.11
  is: !has_item_shorter_than 32
  says: has a secret of under 32 characters
  fails: $=['0123456789012345678901234567890']
  passes: $=['01234567890123456789012345678901', '{{ vaulted }}']

- variables: *encryption
  releases: 3.10 to 3.11
  is: !has_item_of_length_not_in [16, 24, 32]
  says: has a secret that is not 16, 24 or 32 characters long
  fails: $=['0123456789012345', '01234567890123456']
  passes: $=['0123456789012345', '012345678901234567890123']
