# What admission.rs does with kubectl. Each edit is a JSON patch of the object, with the rule that it trips.
object:
  apiVersion: nvidia.com/v1alpha1
  kind: DynamoGraphDeployment
  metadata: {name: subject}
  spec:
    services:
      Worker:
        componentType: worker
        replicas: 2
        extraPodSpec:
          mainContainer: {image: "example.test/runtime:1.4.0"}
          tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]
allowed:
  patch: [{op: replace, path: /spec/services/Worker/replicas, value: 3}]
warned:
  rule: dgd/reorder-restart
  patch: [{op: move, from: /spec/services/Worker/extraPodSpec/tolerations/0, path: /spec/services/Worker/extraPodSpec/tolerations/1}]
denied:
  rule: dgd/node-topology
  patch: [{op: add, path: /spec/services/Worker/multinode, value: {nodeCount: 2}}]
