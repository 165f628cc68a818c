# preflight-image-unavailable

- variables: &password [oreg_auth_password]
  releases: "3.11"
  when: >-
    !(name in vars) && text(vars.oreg_url).matches(r'registry\.redhat\.io')
  says: is not set, and oreg_url is on registry.redhat.io
  suspected: true
  advice: &login Set it and oreg_auth_user, unless you pass them to the installer with -e.
  fails: oreg_url=registry.redhat.io/openshift3/ose
  passes: oreg_url=registry.access.redhat.com/openshift3/ose

- variables: *password
  releases: "3.11"
  when: >-
    !(name in vars) && !has(vars.oreg_url) && vars.openshift_deployment_type == 'openshift-enterprise'
  says: &default is not set, and the images come from registry.redhat.io by default
  suspected: true
  advice: *login
  fails: openshift_deployment_type=openshift-enterprise
  passes: "openshift_deployment_type=openshift-enterprise\noreg_url=mirror.example.com/ose"

- variables: *password
  releases: "3.11"
  when: |-
    !(name in vars)
    && !has(vars.oreg_url)
    && !has(vars.openshift_deployment_type)
    && vars.deployment_type == 'openshift-enterprise'
  says: *default
  suspected: true
  advice: *login
  fails: deployment_type=openshift-enterprise
  passes: "deployment_type=openshift-enterprise\n$=x"
