apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-observe-nodepool
rules:
  - apiGroups: [redpanda.vectorized.io]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-observe-nodepool
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-observe-nodepool}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
