# A stand-in for Kubewarden's definition, with the fields that the chart may set and their types.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusteradmissionpolicies.policies.kubewarden.io}
spec:
  group: policies.kubewarden.io
  scope: Cluster
  names: {kind: ClusterAdmissionPolicy, plural: clusteradmissionpolicies}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [module, mutating, rules]
              properties:
                module: &text {type: string}
                policyServer: *text
                failurePolicy: *text
                matchPolicy: *text
                sideEffects: *text
                mode: {type: string, enum: [protect, monitor]}
                mutating: {type: boolean}
                backgroundAudit: {type: boolean}
                timeoutSeconds: {type: integer, minimum: 2, maximum: 30}
                settings: &map {type: object, x-kubernetes-preserve-unknown-fields: true}
                namespaceSelector: *map
                rules: {type: array, items: *map}
                contextAwareResources:
                  type: array
                  items: {type: object, required: [apiVersion, kind], properties: {apiVersion: *text, kind: *text}}
