# network-provider-conflict

- variables: &first
    - openshift_use_flannel
    - openshift_use_nuage
    - openshift_use_contiv
    - openshift_use_calico
  releases: 3.6 to 3.11
  when: enabled(vars[name]) && !disabled(vars.openshift_use_openshift_sdn)
  says: &with_sdn is on together with OpenShift SDN
  advice: &default OpenShift SDN is on unless openshift_use_openshift_sdn is false.
  fails: $=yes
  passes: "$=yes\nopenshift_use_openshift_sdn=false"

- variables: &later [openshift_use_kuryr, openshift_use_nsx]
  releases: 3.10 to 3.11
  when: enabled(vars[name]) && !disabled(vars.openshift_use_openshift_sdn)
  says: *with_sdn
  advice: *default
  fails: "$=True\nopenshift_use_openshift_sdn=True"
  passes: $=False

- variables: *first
  releases: 3.6 to 3.11
  when: |-
    enabled(vars[name])
    && ['openshift_use_flannel', 'openshift_use_nuage', 'openshift_use_contiv', 'openshift_use_calico']
    .exists(other, other != name && enabled(vars[other]))
  says: &with_another is on together with another network provider
  fails: "openshift_use_flannel=true\nopenshift_use_calico=true\n$=true"
  passes: "openshift_use_flannel=false\nopenshift_use_calico=false\n$=true"

- variables: *later
  releases: 3.10 to 3.11
  when: |-
    enabled(vars[name])
    && ['openshift_use_flannel', 'openshift_use_nuage', 'openshift_use_contiv', 'openshift_use_calico',
    'openshift_use_kuryr', 'openshift_use_nsx']
    .exists(other, other != name && enabled(vars[other]))
  says: *with_another
  fails: "openshift_use_calico=true\n$=true"
  passes: "openshift_use_calico=no\n$=true"

- variables: [openshift_use_openshift_sdn]
  releases: 3.6 to 3.11
  when: |-
    disabled(vars[name])
    && !enabled(vars.openshift_use_flannel)
    && !enabled(vars.openshift_use_nuage)
    && !enabled(vars.openshift_use_contiv)
    && !enabled(vars.openshift_use_calico)
    && !enabled(vars.openshift_use_kuryr)
    && !enabled(vars.openshift_use_nsx)
    && !enabled(vars.openshift_use_aci)
  says: is off, and no other network provider is on, so new nodes stay NotReady
  severity: warning
  suspected: true
  advice: If you install a CNI plugin yourself, accept this finding.
  fails: $=false
  passes: "$=false\nopenshift_use_calico={{ lookup('env', 'X') }}"
