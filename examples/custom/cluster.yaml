apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
spec:
  instances: 3
  imageName: example.test/postgresql:17.2
  storage:
    size: 100Gi
  tablespaces:
    - name: archive
      storage:
        size: 1Ti
