rules:
  - apiGroups: [nvidia.com]
    apiVersions: [v1alpha1, v1beta1]
    resources: [dynamographdeployments, dynamocomponentdeployments]
    operations: [CREATE, UPDATE]
mutating: false
executionMode: kubewarden-wapc
# The audit scanner sends each stored object as a CREATE, which would report what an UPDATE lets pass.
backgroundAudit: false
contextAwareResources: []
annotations:
  dev.lockstep.policy: dgd
  io.artifacthub.displayName: Lockstep for NVIDIA Dynamo
  io.artifacthub.keywords: dynamo, gpu, inference, immutable, update
  io.artifacthub.resources: DynamoGraphDeployment, DynamoComponentDeployment
  io.kubewarden.policy.title: lockstep-dgd
  io.kubewarden.policy.description: Denies updates of a Dynamo graph that orphan its workloads or that the operator refuses
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: high
