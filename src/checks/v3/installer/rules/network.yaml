# network-provider-conflict

- variables: &first
    - openshift_use_flannel
    - openshift_use_nuage
    - openshift_use_contiv
    - openshift_use_calico
  releases: 3.6 to 3.11
  is: enabled
  while: &sdn {openshift_use_openshift_sdn: not_disabled}
  says: &with_sdn is on together with OpenShift SDN
  advice: &default OpenShift SDN is on unless openshift_use_openshift_sdn is false.
  fails: $=yes
  passes: "$=yes\nopenshift_use_openshift_sdn=false"

- variables: &later [openshift_use_kuryr, openshift_use_nsx]
  releases: 3.10 to 3.11
  is: enabled
  while: *sdn
  says: *with_sdn
  advice: *default
  fails: "$=True\nopenshift_use_openshift_sdn=True"
  passes: $=False

- variables: *first
  releases: 3.6 to 3.11
  is: !enabled_beside
    [openshift_use_flannel, openshift_use_nuage, openshift_use_contiv, openshift_use_calico]
  says: &with_another is on together with another network provider
  fails: "openshift_use_flannel=true\nopenshift_use_calico=true\n$=true"
  passes: "openshift_use_flannel=false\nopenshift_use_calico=false\n$=true"

- variables: *later
  releases: 3.10 to 3.11
  is: !enabled_beside
    - openshift_use_flannel
    - openshift_use_nuage
    - openshift_use_contiv
    - openshift_use_calico
    - openshift_use_kuryr
    - openshift_use_nsx
  says: *with_another
  fails: "openshift_use_calico=true\n$=true"
  passes: "openshift_use_calico=no\n$=true"

- variables: [openshift_use_openshift_sdn]
  releases: 3.6 to 3.11
  is: disabled
  while:
    openshift_use_flannel: not_enabled
    openshift_use_nuage: not_enabled
    openshift_use_contiv: not_enabled
    openshift_use_calico: not_enabled
    openshift_use_kuryr: not_enabled
    openshift_use_nsx: not_enabled
    openshift_use_aci: not_enabled
  says: is off, and no other network provider is on, so new nodes stay NotReady
  severity: warning
  suspected: true
  advice: If you install a CNI plugin yourself, accept this finding.
  fails: $=false
  passes: "$=false\nopenshift_use_calico={{ lookup('env', 'X') }}"
