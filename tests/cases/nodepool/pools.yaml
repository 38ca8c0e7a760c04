apiVersion: redpanda.vectorized.io/v1alpha1
kind: Cluster
metadata: {name: events}
spec:
  image: example.test/redpanda
  version: v24.1.8
  configuration:
    rpcServer: {port: 33145}
    kafkaApi: [{port: 9092}]
    adminApi: [{port: 9644}]
  nodePools:
    - name: blue
      replicas: 3
      storage: {capacity: 200Gi, storageClassName: fast}
      cloudCacheStorage: {}
      resources:
        requests: {cpu: "4", memory: 16Gi}
      tolerations:
        - {key: brokers, operator: Exists}
        - {key: nvme, operator: Exists}
    - name: green
      replicas: 4
      storage: {}
      cloudCacheStorage: {}
      resources:
        requests: {cpu: "2", memory: 8Gi}
        limits: {cpu: "2", memory: 8Gi}
