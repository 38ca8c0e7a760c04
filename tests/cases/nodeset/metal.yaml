apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneNodeSet
metadata: {name: rack-a, namespace: cloud}
spec:
  baremetalSetTemplate:
    ctlplaneInterface: eno1
    bmhLabelSelector: {rack: a}
  nodeTemplate:
    ansibleSSHPrivateKeySecret: rack-key
    ansible:
      ansibleVars: {registry_password: hunter2}
    networks:
      - {name: ctlplane, subnetName: rack-a, defaultRoute: true}
      - {name: storage, subnetName: rack-a}
  nodes:
    alder: {}
    birch: {hostName: birch}
