base:
  apiVersion: autoscaling/v1
  kind: Scale
  metadata: {name: chat-0-router, namespace: serving}
  spec: {replicas: 6}
cases:
  - name: a Scale leaves out a zero, and its parent has the minimum
    source: admission
    subresource: &clique {name: scale, apiVersion: grove.io/v1alpha1, plural: podcliques}
    related: &parent [{apiVersion: grove.io/v1alpha1, kind: PodClique, metadata: {name: chat-0-router}, spec: {minAvailable: 2}}]
    new:
      spec: {}
    expect: {warn: [podcliqueset/below-min-available], notChecked: []}
  - name: a scale-in that keeps the minimum passes
    source: admission
    subresource: *clique
    related: *parent
    new:
      spec.replicas: 2
    expect: {notChecked: [], nearMiss: [podcliqueset/below-min-available]}
  - name: without the parent it is not checked
    source: admission
    subresource: *clique
    new:
      spec.replicas: 1
    expect: {notChecked: [podcliqueset/below-min-available]}
  - name: a namesake of another kind is no parent
    source: admission
    subresource: {name: scale, apiVersion: grove.io/v1alpha1, plural: podcliquescalinggroups}
    related: *parent
    new:
      spec.replicas: 1
    expect: {notChecked: [podcliqueset/below-min-available]}
  - name: a scale-out needs no parent
    source: admission
    subresource: *clique
    new:
      spec.replicas: 9
    expect: {notChecked: []}
