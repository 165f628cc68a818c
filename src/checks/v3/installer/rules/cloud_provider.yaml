# cloud-provider-incomplete. Whether a credential is set is all that is collected of it.

- variables: [openshift_clusterid]
  releases: 3.7 to 3.11
  when: >-
    !(name in vars) && vars.openshift_cloudprovider_kind == 'aws'
  says: is not set for the AWS cloud provider
  advice: Use the id in the instances' kubernetes.io/cluster/ID tag.
  fails: openshift_cloudprovider_kind=aws
  passes: openshift_cloudprovider_kind=gce

- variables:
    - openshift_cloudprovider_vsphere_username
    - openshift_cloudprovider_vsphere_password
    - openshift_cloudprovider_vsphere_host
    - openshift_cloudprovider_vsphere_datacenter
    - openshift_cloudprovider_vsphere_datastore
  releases: 3.9 to 3.11
  when: >-
    !(name in vars) && vars.openshift_cloudprovider_kind == 'vsphere'
  says: is not set for the vSphere cloud provider
  suspected: true
  fails: openshift_cloudprovider_kind=vsphere
  passes: "openshift_cloudprovider_kind=vsphere\n$={{ lookup('env', 'X') }}"

- variables:
    - openshift_cloudprovider_azure_client_id
    - openshift_cloudprovider_azure_client_secret
    - openshift_cloudprovider_azure_tenant_id
    - openshift_cloudprovider_azure_subscription_id
    - openshift_cloudprovider_azure_resource_group
    - openshift_cloudprovider_azure_location
  releases: 3.10 to 3.11
  when: >-
    !(name in vars) && vars.openshift_cloudprovider_kind == 'azure'
  says: is not set for the Azure cloud provider
  suspected: true
  fails: openshift_cloudprovider_kind=azure
  passes: "openshift_cloudprovider_kind=azure\n$=x"
