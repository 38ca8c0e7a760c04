apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-observe-dgd
rules:
  - apiGroups: [nvidia.com]
    resources: [dynamographdeployments, dynamocomponentdeployments]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-observe-dgd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-observe-dgd}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
