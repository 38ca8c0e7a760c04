apiVersion: redpanda.vectorized.io/v1alpha1
kind: Cluster
metadata: {name: orders}
spec:
  image: example.test/redpanda
  version: v24.3.2
  replicas: 3
  resources:
    requests: {cpu: "3", memory: 6Gi}
  storage: {capacity: 50Gi}
  configuration:
    rpcServer: {port: 33145}
    kafkaApi: [{port: 9092}]
    adminApi: [{port: 9644}]
