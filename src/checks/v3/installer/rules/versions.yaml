# release-playbook-mismatch

- variables: &release [openshift_release]
  releases: 3.6 to 3.11
  when: vars[name] == 3.1
  says: is read as the number 3.1, so the installer looks for OpenShift 3.1
  severity: critical
  correction: "3.10"
  fails: $=3.10
  passes: $="3.10"

- variables: *release
  releases: 3.6 to 3.11
  when: >-
    !blank(vars[name]) && !text(vars[name]).matches(r'^v?[0-9]+(\.[0-9]+){1,3}$')
  says: is no version like 3.11 or v3.9.41
  fails: $=v3.11.0-rc.0
  passes: $=v3.11.272

- variables: *release
  releases: 3.9 to 3.11
  when: text(vars[name]).matches(r'^v?[0-9]+(\.[0-9]+){3}$')
  says: has four numbers
  fails: $=3.11.0.1
  passes: $=3.11.0

- variables: *release
  releases: 3.8 to 3.9
  when: |-
    text(vars[name]).matches(r'^v?3\.8(\.|$)')
    && vars.openshift_deployment_type == 'openshift-enterprise'
  says: asks for 3.8, a mere step of the upgrade to 3.9
  fails: "$=3.8\nopenshift_deployment_type=openshift-enterprise"
  passes: "$=3.8\nopenshift_deployment_type=origin"

- variables: *release
  releases: "3.9"
  when: |-
    blank(vars[name])
    && blank(vars.openshift_image_tag)
    && enabled(vars.containerized)
    && vars.openshift_deployment_type == 'origin'
  says: is not set for a containerized Origin, and nor is openshift_image_tag
  fails: "containerized=true\nopenshift_deployment_type=origin"
  passes: "containerized=true\nopenshift_deployment_type=origin\nopenshift_image_tag=v3.9.0"

- variables: [openshift_pkg_version]
  releases: 3.9 to 3.11
  when: text(vars[name]).matches(r'^[0-9]+\.[0-9]+[.*]')
  says: does not start with a hyphen
  correction: -{}
  fails: $=3.11.0
  passes: $=-3.11.0

- variables: [openshift_pkg_version]
  releases: 3.9 to 3.11
  when: >-
    !blank(vars[name]) && !text(vars[name]).matches(r'^(-|[0-9]+\.[0-9]+[.*])')
  says: is no package suffix like -3.11.0
  fails: $=v3.11
  passes: $=

- variables: &tag [openshift_image_tag]
  releases: 3.9 to 3.11
  when: |-
    !blank(vars[name])
    && !text(vars[name]).matches(r'^(latest|v[0-9]+(\.[0-9]+)+(-[0-9]+(\.[0-9]+)*)?)$')
    && vars.openshift_deployment_type == 'openshift-enterprise'
  says: is no tag like v3.11 or v3.11.272-1
  fails: "$=3.11.272\nopenshift_deployment_type=openshift-enterprise"
  passes: "$=v3.11.272-1\nopenshift_deployment_type=openshift-enterprise"

- variables: *tag
  releases: "3.9"
  when: |-
    !blank(vars[name])
    && !text(vars[name]).matches(r'^(latest|v?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z_.-]*)?)$')
    && vars.openshift_deployment_type == 'origin'
  says: is no tag of three numbers like v3.9.0
  fails: "$=v3.9\nopenshift_deployment_type=origin"
  passes: "$=v3.9.0-alpha.1\nopenshift_deployment_type=origin"

- variables: *tag
  releases: 3.10 to 3.11
  when: |-
    !blank(vars[name])
    && !text(vars[name]).matches(r'^(latest$|v?[0-9]+\.[0-9]+)')
    && vars.openshift_deployment_type == 'origin'
  says: is no tag like v3.11
  fails: "$=stable\nopenshift_deployment_type=origin"
  passes: "$=v3.11\nopenshift_deployment_type=origin"

- variables: [openshift_image_tag, openshift_pkg_version]
  releases: 3.10 to 3.11
  when: |-
    vars[name] != null
    && has(vars.openshift_release)
    && !text(vars[name]).contains(text(vars.openshift_release).replace('v', '', 1))
  says: does not contain the version in openshift_release
  fails: "openshift_release=v3.11\n$=-3.10.0"
  passes: "openshift_release=v3.11\n$=-3.11.0"

- variables: &pins [openshift_release, openshift_image_tag, openshift_pkg_version]
  releases: 3.6 to 3.11
  when: vars[name] != null && compareReleases(vars[name], release) < 0
  says: names an older release than the cluster has
  severity: warning
  fails: $=v3.5
  passes: $=v3.11

# No value suits the running release and the next, so there is no fix to apply in advance.
- variables: *pins
  releases: 3.6 to 3.11
  when: |-
    vars[name] != null
    && text(upgradeTo).startsWith('3.')
    && compareReleases(vars[name], upgradeTo) < 0
  says: names an older release than the target, which the upgrade playbook refuses
  severity: critical
  advice: Set it to the next release just before you run that release's upgrade playbook.
  fails: $=v3.5
  passes: $=v3.11
