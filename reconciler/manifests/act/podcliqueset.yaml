# What `--act podcliqueset` adds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-act-podcliqueset
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-act-podcliqueset
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-act-podcliqueset}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
