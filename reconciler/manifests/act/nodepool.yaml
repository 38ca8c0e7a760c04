# What `--act nodepool` adds. Lockstep patches one annotation, but RBAC cannot name a field.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-act-nodepool
rules:
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-act-nodepool
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-act-nodepool}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
