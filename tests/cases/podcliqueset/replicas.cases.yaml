base: set.yaml
cases:
  - name: a clique's replicas in the template scale nothing
    new:
      spec.template.cliques[0].spec.replicas: 4
    expect:
      warn: [podcliqueset/template-replicas]
      effects: [ignored]
      restarts: {pods: 0}
      says: [kubectl scale podclique chat-<replica>-router --replicas=4]
      nearMiss: [podcliqueset/implicit-min-available, podcliqueset/replica-range]
  - name: nor do a group's
    new:
      spec.template.podCliqueScalingGroups[0].replicas: 5
    expect:
      warn: [podcliqueset/template-replicas]
      says: [kubectl scale podcliquescalinggroup chat-<replica>-decode]
  - name: a member gets its new size when its group is recreated
    new:
      spec.template.cliques[2].spec.replicas: 3
      spec.template.cliques[2].spec.podSpec.containers[0].image: example.test/engine:2
    expect:
      info: [podcliqueset/restart, podcliqueset/scale]
      restarts: {pods: 18}
      nearMiss: [podcliqueset/template-replicas]
  - name: a set of no replicas has no children to ignore it
    old:
      spec.replicas: 0
    new:
      spec.template.podCliqueScalingGroups[0].replicas: 5
    expect: {nearMiss: [podcliqueset/template-replicas]}
  - name: with no minAvailable, the two kinds of apply end differently
    new: &implicit
      spec.template.cliques[3].spec.replicas: 2
    expect:
      warn: [podcliqueset/implicit-min-available, podcliqueset/template-replicas]
      says: [client-side apply, "write minAvailable: 1"]
  - name: admission sees which one it was
    source: admission
    old:
      spec.template.cliques[3].spec.minAvailable: 1
    new:
      spec.template.cliques[3].spec.replicas: 2
      spec.template.cliques[3].spec.minAvailable: 2
    expect: {deny: [podcliqueset/min-available], warn: [podcliqueset/template-replicas]}
  - name: pinning minAvailable in the same edit works
    new:
      spec.template.cliques[3].spec.replicas: 2
      spec.template.cliques[3].spec.minAvailable: 1
    expect: {warn: [podcliqueset/template-replicas]}
  - name: against a dump, the stored minAvailable may be the webhook's
    old:
      metadata.uid: u
      spec.template.cliques[3].spec.minAvailable: 1
    new:
      spec.template.cliques[3].spec.replicas: 2
      spec.template.cliques[3].spec.minAvailable: null
    expect: {warn: [podcliqueset/implicit-min-available, podcliqueset/template-replicas]}
  - name: but one above the new replicas is refused either way
    old:
      metadata.uid: u
    new:
      spec.template.cliques[0].spec.replicas: 1
      spec.template.cliques[0].spec.minAvailable: null
    expect: {deny: [podcliqueset/min-available], warn: [podcliqueset/template-replicas]}
  - name: a group cannot be scaled to zero
    new:
      spec.template.podCliqueScalingGroups[0].replicas: 0
    expect: {deny: [podcliqueset/replica-range], says: [set spec.replicas to 0]}
  - name: nor below its minimum
    old:
      spec.template.podCliqueScalingGroups[0].minAvailable: 2
    new:
      spec.template.podCliqueScalingGroups[0].replicas: 1
    expect:
      deny: [podcliqueset/replica-range]
      warn: [podcliqueset/template-replicas]
      says: [set replicas to 2 or more]
  - name: a clique of 0 takes a minAvailable of 0, which is refused
    operation: CREATE
    new:
      spec.template.cliques[3].spec.replicas: 0
    expect:
      deny: [podcliqueset/replica-range]
      says: [the default that it takes from replicas]
      nearMiss: [podcliqueset/zero-replicas]
  - name: with a minAvailable, its 0 becomes 1
    old:
      spec.template.cliques[3].spec.minAvailable: 1
    new:
      spec.template.cliques[3].spec.replicas: 0
    expect: {warn: [podcliqueset/zero-replicas]}
  - name: the set scales in
    new:
      spec.replicas: 1
    expect: {info: [podcliqueset/scale], restarts: {pods: 0}, nearMiss: [podcliqueset/scale-to-zero]}
  - name: dropping spec.replicas deletes every pod
    new:
      spec.replicas: null
    expect: {warn: [podcliqueset/scale-to-zero], says: [which means 0], nearMiss: [podcliqueset/scale]}
  - name: admission sees that as a 0
    source: admission
    new:
      spec.replicas: 0
    expect: {warn: [podcliqueset/scale-to-zero]}
  - name: the API server refuses a negative count
    new:
      spec.replicas: -1
    expect: {deny: [podcliqueset/replica-range], tokens: []}
