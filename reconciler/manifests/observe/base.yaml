# What the reconciler needs whichever kinds the cluster has. It writes only its own objects.
apiVersion: v1
kind: Namespace
metadata:
  name: lockstep-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lockstep-reconciler
  namespace: lockstep-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lockstep-records
rules:
  - apiGroups: [lockstep.dev]
    resources: [updaterecords]
    # It deletes none. Where OwnerReferencesPermissionEnforcement is on, adopting a restored record needs that verb.
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lockstep-records
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lockstep-records}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lockstep-lease
  namespace: lockstep-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lockstep-lease
  namespace: lockstep-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lockstep-lease}
subjects:
  - {kind: ServiceAccount, name: lockstep-reconciler, namespace: lockstep-system}
