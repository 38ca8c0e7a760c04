object:
  apiVersion: redpanda.vectorized.io/v1alpha1
  kind: Cluster
  metadata: {name: subject}
  spec:
    image: example.test/redpanda
    version: v24.1.8
    nodePools:
      - name: main
        replicas: 4
        storage: {capacity: 100Gi, storageClassName: fast}
        resources:
          requests: {cpu: "2", memory: 8Gi}
allowed:
  patch: [{op: replace, path: /spec/nodePools/0/replicas, value: 5}]
warned:
  rule: nodepool/drain
  patch: [{op: replace, path: /spec/nodePools/0/replicas, value: 4}]
denied:
  rule: nodepool/cores-lowered
  patch: [{op: replace, path: /spec/nodePools/0/resources/requests/cpu, value: "1"}]
