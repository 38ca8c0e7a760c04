# Grove's kinds, with any spec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podcliquesets.grove.io
spec:
  group: grove.io
  scope: Namespaced
  names: {kind: PodCliqueSet, plural: podcliquesets}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podcliques.grove.io
spec:
  group: grove.io
  scope: Namespaced
  names: {kind: PodClique, plural: podcliques}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podcliquescalinggroups.grove.io
spec:
  group: grove.io
  scope: Namespaced
  names: {kind: PodCliqueScalingGroup, plural: podcliquescalinggroups}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
