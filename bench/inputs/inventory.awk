# A 3.11 inventory of `hosts` hosts. Of every `period` nodes, the second asks for CRI-O in a Docker
# group and the third has capitals. The etcd host is wrongly among the nodes.
BEGIN {
    print "[OSEv3:children]\nmasters\netcd\nnodes\n"
    print "[OSEv3:vars]"
    print "ansible_user=root"
    print "openshift_deployment_type=origin"
    print "openshift_release=v3.11"
    print "openshift_master_default_subdomain=apps.example.com"
    print "openshift_master_identity_providers=[{'name': 'htpasswd', 'login': 'true', 'kind': 'HTPasswdPasswordIdentityProvider'}]"
    print "openshift_portal_net=172.30.0.0/16"
    print "osm_cluster_network_cidr=10.128.0.0/12"
    print "oreg_url=registry.example.com/openshift/origin-${component}:${version}"
    print "oreg_auth_user=installer"
    print "oreg_auth_password=not-a-password"
    print "os_sdn_network_plugin_name=cni"
    print "openshift_disable_check=disk_availability,memory_availability,etcd_volume"
    print "openshift_use_calico=true"
    print "openshift_use_openshift_sdn=false\n"
    print "[masters]\nmaster1.example.com\n"
    print "[etcd]\netcd1.example.com\n"
    print "[nodes]"
    print "master1.example.com openshift_node_group_name=node-config-master-infra"
    print "etcd1.example.com"
    for (node = 0; node < hosts - 2; node++) {
        printf node % period == 2 ? "NODE%04d.Example.com" : "node%04d.example.com", node
        printf " openshift_ip=10.0.%d.%d", node / 250, node % 250 + 1
        printf " openshift_node_group_name=node-config-compute"
        print node % period == 1 ? " openshift_use_crio=True" : ""
    }
}
