base: set.yaml
cases:
  - name: a valid set is created
    operation: CREATE
    expect:
      info: []
      notChecked: []
      nearMiss: [podcliqueset/no-cliques, podcliqueset/duplicate-name, podcliqueset/one-scheduler]
  - name: a set needs a clique
    operation: CREATE
    new:
      spec.template: {cliques: []}
    expect: {deny: [podcliqueset/no-cliques]}
  - name: names are DNS subdomains
    operation: CREATE
    new:
      spec.template.cliques[0].name: Router
      spec.template.podCliqueScalingGroups[0].name: decode-
    expect:
      deny: [podcliqueset/invalid-name]
      paths: ["spec.template.cliques[0].name", "spec.template.podCliqueScalingGroups[0].name"]
  - name: the three names may have 45 characters
    operation: CREATE
    new:
      metadata.name: a-name.of-thirty-three-characters
    expect: {nearMiss: [podcliqueset/name-length, podcliqueset/invalid-name]}
  - name: and no more
    operation: CREATE
    new:
      metadata.name: a-name-of-thirty-four-characters-x
    expect:
      deny: [podcliqueset/name-length]
      paths: ["spec.template.cliques[1].name", "spec.template.cliques[2].name"]
  - name: the API server refuses two cliques of one name
    operation: CREATE
    new:
      spec.template.cliques[3].name: router
    expect: {deny: [podcliqueset/duplicate-name], tokens: []}
  - name: the webhook refuses two of one role
    operation: CREATE
    new:
      spec.template.cliques[3].spec.roleName: router
    expect: {deny: [podcliqueset/duplicate-name], says: ['the roleName "router"']}
  - name: members exist, are in one group and have no autoscaler
    operation: CREATE
    new:
      spec.template.podCliqueScalingGroups[1]: {name: more, cliqueNames: [leader, ghost]}
      spec.template.cliques[2].spec.autoScalingConfig: {maxReplicas: 4}
    expect:
      deny: [podcliqueset/membership]
      says: [unknown clique "ghost", more than once, an autoscaler of its own]
  - name: an autoscaler's bounds hold minAvailable and replicas
    new:
      spec.template.cliques[0].spec.autoScalingConfig: {minReplicas: 1, maxReplicas: 2}
    expect:
      deny: [podcliqueset/autoscaler-range]
      says: [set minReplicas to 2 or more, set maxReplicas to 3 or more]
  - name: a group's upper bound is not checked upstream
    new:
      spec.template.podCliqueScalingGroups[0].scaleConfig: {maxReplicas: 1}
    expect: {nearMiss: [podcliqueset/autoscaler-range]}
  - name: the termination delay is positive
    new:
      spec.template.terminationDelay: 0s
    expect: {deny: [podcliqueset/termination-delay]}
  - name: labels and annotations are valid
    new:
      spec.template.cliques[0].labels: {tier: front end, a/b/c: d}
      spec.template.cliques[0].annotations: {-note: x}
    expect: {deny: [podcliqueset/pod-metadata], says: [an invalid value, an invalid key, the annotation "-note"]}
  - name: an annotation's prefix may have capitals, and its value anything
    new:
      spec.template.cliques[0].annotations: {Example.test/note: front end}
      spec.template.cliques[0].labels: {example.test/tier: ""}
    expect: {nearMiss: [podcliqueset/pod-metadata]}
  - name: a bad env name is caught before any pod is made
    new: &bad-env
      spec.template.cliques[0].spec.podSpec.containers[0].env[0].name: 1ST
    expect: {deny: [podcliqueset/env-name]}
  - name: a value in the place of a name is not repeated
    new:
      spec.template.cliques[0].spec.podSpec.initContainers: [{name: fetch, env: [{name: KEY=hunter2}]}]
    expect: {deny: [podcliqueset/env-name], says: ['env name "KEY="']}
  - name: so is a repeated name
    new:
      spec.template.cliques[0].spec.podSpec.containers[0].env[0].name: TOKEN
    expect: {deny: [podcliqueset/env-name], tokens: []}
  - name: dots and dashes are fine
    new:
      spec.template.cliques[0].spec.podSpec.containers[0].env[0].name: log.level-2
    expect: {nearMiss: [podcliqueset/env-name]}
  - name: an old violation does not deny, though the webhook will
    old: *bad-env
    new:
      metadata.labels.team: a
    expect: {warn: [podcliqueset/env-name]}
  - name: a broken set can lose its finalizer
    old:
      metadata.finalizers: [grove.io/podcliqueset.grove.io]
      spec.template.podCliqueScalingGroups[0].replicas: 0
    new:
      metadata.finalizers: null
    expect: {info: []}
  - name: explicit dependencies are other cliques, each once
    operation: CREATE
    new:
      spec.template.cliqueStartupType: CliqueStartupTypeExplicit
      spec.template.cliques[0].spec.startsAfter: [router, ghost, cache, cache]
    expect: {deny: [podcliqueset/startup-order], says: [which is itself, which is no clique, more than once]}
  - name: and have no cycle
    operation: CREATE
    new:
      spec.template.cliqueStartupType: CliqueStartupTypeExplicit
      spec.template.cliques[1].spec.startsAfter: [worker]
      spec.template.cliques[2].spec.startsAfter: [cache]
      spec.template.cliques[3].spec.startsAfter: [leader]
    expect: {deny: [podcliqueset/startup-order], says: ['"cache", "leader" and "worker" would never start']}
  - name: a diamond is no cycle
    operation: CREATE
    new:
      spec.template.cliqueStartupType: CliqueStartupTypeExplicit
      spec.template.cliques[0].spec.startsAfter: [leader, worker]
      spec.template.cliques[1].spec.startsAfter: [cache]
      spec.template.cliques[2].spec.startsAfter: [cache]
    expect: {nearMiss: [podcliqueset/startup-order]}
  - name: other startup types ignore startsAfter
    operation: CREATE
    new:
      spec.template.cliques[0].spec.startsAfter: [ghost]
    expect: {nearMiss: [podcliqueset/startup-order]}
  - name: shared claims are complete
    operation: CREATE
    new:
      spec.template.resourceClaimTemplates: [{name: fabric, templateSpec: {spec: {devices: {requests: []}}}}]
      spec.template.resourceSharing: [{name: fabric, namespace: other, scope: PerReplica, filter: {}}]
      spec.template.podCliqueScalingGroups[0].resourceSharing: [{name: disk, scope: PerReplica, filter: {childCliqueNames: [router]}}, {name: disk}]
    expect:
      deny: [podcliqueset/shared-claim]
      says: [requests no device, has a namespace, names no child, unknown child "router", more than once, has no scope]
  - name: a claim template of another namespace may be shared with a group
    operation: CREATE
    new:
      spec.template.resourceSharing: [{name: disk, namespace: other, scope: AllReplicas, filter: {childScalingGroupNames: [decode]}}]
    expect: {nearMiss: [podcliqueset/shared-claim]}
  - name: cliques share a scheduler
    operation: CREATE
    new:
      spec.template.cliques[2].spec.podSpec.schedulerName: volcano
      spec.template.cliques[3].spec.podSpec.schedulerName: kai-scheduler
    expect: {deny: [podcliqueset/one-scheduler]}
  - name: only the operator knows its default scheduler
    operation: CREATE
    new:
      spec.template.cliques[3].spec.podSpec.schedulerName: default-scheduler
    expect: {notChecked: [podcliqueset/one-scheduler]}
  - name: KAI needs a queue
    operation: CREATE
    new: &kai
      spec.template.cliques[0].spec.podSpec.schedulerName: kai-scheduler
      spec.template.cliques[1].spec.podSpec.schedulerName: kai-scheduler
      spec.template.cliques[2].spec.podSpec.schedulerName: kai-scheduler
      spec.template.cliques[3].spec.podSpec.schedulerName: kai-scheduler
    expect: {deny: [podcliqueset/scheduler-queue], says: [names no queue]}
  - name: one clique can name it for all
    old: *kai
    new:
      spec.template.cliques[0].labels["kai.scheduler/queue"]: serving
    expect: {nearMiss: [podcliqueset/scheduler-queue]}
  - name: but not against the set
    old: *kai
    new:
      metadata.annotations["kai.scheduler/queue"]: batch
      spec.template.cliques[0].labels["kai.scheduler/queue"]: serving
    expect: {deny: [podcliqueset/scheduler-queue]}
  - name: Volcano puts the other cliques into its default queue
    old: &volcano
      spec.template.cliques[0].spec.podSpec.schedulerName: volcano
      spec.template.cliques[1].spec.podSpec.schedulerName: volcano
      spec.template.cliques[2].spec.podSpec.schedulerName: volcano
      spec.template.cliques[3].spec.podSpec.schedulerName: volcano
    new:
      spec.template.cliques[0].annotations["scheduling.grove.io/volcano-queue"]: serving
    expect: {deny: [podcliqueset/scheduler-queue]}
  - name: Volcano has no topology constraints
    operation: CREATE
    old: *volcano
    new:
      spec.template.topologyConstraint: {topologyName: hall, pack: {required: rack}}
    expect: {deny: [podcliqueset/scheduler-topology]}
  - name: a new set does not place its own pods
    operation: CREATE
    new: &placed
      spec.template.cliques[0].spec.podSpec.nodeName: gpu-7
      spec.template.cliques[0].spec.podSpec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
    expect: {deny: [podcliqueset/pod-placement], says: [sets nodeName, sets topologySpreadConstraints]}
  - name: an update may
    new: *placed
    expect: {nearMiss: [podcliqueset/pod-placement]}
  - name: an NVLink group is a DNS label
    operation: CREATE
    new:
      metadata.annotations["grove.io/mnnvl-group"]: Rack_1
    expect: {deny: [podcliqueset/mnnvl-group-name]}
  - name: or none
    operation: CREATE
    new:
      spec.template.podCliqueScalingGroups[0].annotations["grove.io/mnnvl-group"]: none
    expect: {nearMiss: [podcliqueset/mnnvl-group-name]}
