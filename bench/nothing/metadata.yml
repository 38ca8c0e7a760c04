rules:
  - apiGroups: [nvidia.com]
    apiVersions: [v1alpha1]
    resources: [dynamographdeployments]
    operations: [UPDATE]
mutating: false
