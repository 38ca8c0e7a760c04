# For the built-in kinds the API server refuses before it calls a webhook, so the denial needs this one.
object:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: subject}
  spec:
    replicas: 1
    leaderWorkerTemplate:
      size: 4
      subGroupPolicy: {subGroupSize: 2}
      workerTemplate:
        spec:
          containers: [{name: main, image: "example.test/engine:1"}]
          tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]
allowed:
  patch: [{op: replace, path: /spec/replicas, value: 2}]
warned:
  rule: workloads/needless-restart
  patch:
    - op: move
      from: /spec/leaderWorkerTemplate/workerTemplate/spec/tolerations/0
      path: /spec/leaderWorkerTemplate/workerTemplate/spec/tolerations/1
denied:
  rule: workloads/subgroup-policy
  patch: [{op: replace, path: /spec/leaderWorkerTemplate/subGroupPolicy/subGroupSize, value: 4}]
