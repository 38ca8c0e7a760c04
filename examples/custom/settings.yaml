# Guards CloudNativePG's Cluster. Its webhook refuses the first four, but only after the merge.
custom:
  kinds:
    - group: postgresql.cnpg.io
      kind: Cluster
      rules:
        - {id: uid-fixed, path: spec.postgresUID, check: immutable, default: 26, refusedBy: operator}
        - {id: storage-grows, path: spec.storage.size, check: grow-only, refusedBy: operator}
        - {id: tablespace-grows, path: "spec.tablespaces[name].storage.size", check: grow-only, refusedBy: operator}
        - id: tablespaces-stay
          path: spec.tablespaces[name]
          check: no-removal
          refusedBy: operator
          message: The operator cannot drop a tablespace.
          next: keep it, and move its tables elsewhere
        - {id: image-restarts, path: spec.imageName, check: restarts-on-change, replicas: spec.instances}
