# Stand-ins that take any spec, so that tests can also store what the real schemas refuse.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackdataplanenodesets.dataplane.openstack.org
spec:
  group: dataplane.openstack.org
  scope: Namespaced
  names: {kind: OpenStackDataPlaneNodeSet, plural: openstackdataplanenodesets}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackdataplanedeployments.dataplane.openstack.org
spec:
  group: dataplane.openstack.org
  scope: Namespaced
  names: {kind: OpenStackDataPlaneDeployment, plural: openstackdataplanedeployments}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
