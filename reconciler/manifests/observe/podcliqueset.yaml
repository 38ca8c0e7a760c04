apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-observe-podcliqueset
rules:
  - apiGroups: [grove.io]
    resources: [podcliquesets, podcliques, podcliquescalinggroups]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-observe-podcliqueset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-observe-podcliqueset}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
