# What `--act nodeset` adds. The patch sets one annotation, but RBAC cannot narrow it to that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-act-nodeset
rules:
  - apiGroups: [dataplane.openstack.org]
    resources: [openstackdataplanedeployments]
    verbs: [create]
  - apiGroups: [dataplane.openstack.org]
    resources: [openstackdataplanenodesets]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-act-nodeset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-act-nodeset}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
