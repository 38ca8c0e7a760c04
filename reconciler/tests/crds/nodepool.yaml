# A stand-in that takes any spec, so that tests can also store what the real schema refuses.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.redpanda.vectorized.io
spec:
  group: redpanda.vectorized.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
