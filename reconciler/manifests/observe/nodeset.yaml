apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-observe-nodeset
rules:
  - apiGroups: [dataplane.openstack.org]
    resources: [openstackdataplanenodesets, openstackdataplanedeployments]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-observe-nodeset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-observe-nodeset}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
