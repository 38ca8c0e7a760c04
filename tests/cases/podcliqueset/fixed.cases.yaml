base: set.yaml
cases:
  - name: a clique is added
    new:
      spec.template.cliques[4]: {name: extra, spec: {roleName: extra, replicas: 1, podSpec: {containers: [{name: main}]}}}
    expect: {deny: [podcliqueset/clique-set], says: ['clique "extra" is added']}
  - name: a clique is removed, which moves the others without reordering them
    old: &in-order
      spec.template.cliqueStartupType: CliqueStartupTypeInOrder
    new:
      spec.template.cliques[0]: null
    expect:
      deny: [podcliqueset/clique-set]
      paths: [spec.template.cliques]
      nearMiss: [podcliqueset/clique-order]
  - name: a rename is a removal and an addition
    new:
      spec.template.cliques[3].name: store
    expect: {deny: [podcliqueset/clique-set], says: ['"cache" is removed', '"store" is added']}
  - name: cliques that start in any order may be reordered, and no pod restarts
    move: &reorder
      spec.template.cliques[3]: spec.template.cliques[0]
    expect:
      info: []
      restarts: {pods: 0}
      nearMiss: [podcliqueset/clique-order, podcliqueset/clique-set, podcliqueset/name-suffix]
  - name: cliques that start in order may not
    old: *in-order
    move: *reorder
    expect: {deny: [podcliqueset/clique-order]}
  - name: nor may those with an explicit order
    old:
      spec.template.cliqueStartupType: CliqueStartupTypeExplicit
    move: *reorder
    expect: {deny: [podcliqueset/clique-order]}
  - name: a role is renamed
    new:
      spec.template.cliques[0].spec.roleName: gateway
    expect: {deny: [podcliqueset/role-name], says: ['from "router" to "gateway"']}
  - name: no roleName is an empty one
    old:
      spec.template.cliques[0].spec.roleName: null
    new:
      spec.template.cliques[0].spec.roleName: ""
    expect: {nearMiss: [podcliqueset/role-name]}
  - name: minAvailable is lowered
    new:
      spec.template.cliques[0].spec.minAvailable: 1
    expect: {deny: [podcliqueset/min-available], says: ["write minAvailable: 2"]}
  - name: a group's minAvailable is raised from its default
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 2
    expect: {deny: [podcliqueset/min-available], says: [from 1 to 2]}
  - name: defaults of minAvailable are spelled out
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 1
      spec.template.cliques[3].spec.minAvailable: 1
    expect: {info: [], nearMiss: [podcliqueset/min-available, podcliqueset/implicit-min-available]}
  - name: a dropped minAvailable falls back to replicas
    new:
      spec.template.cliques[0].spec.minAvailable: null
    expect: {deny: [podcliqueset/min-available], says: ["from 2 to 3, its default"]}
  - name: startsAfter is fixed under any startup type
    new:
      spec.template.cliques[0].spec.startsAfter: [cache]
    expect: {deny: [podcliqueset/starts-after]}
  - name: so is its order
    old:
      spec.template.cliques[0].spec.startsAfter: [cache, leader]
    new:
      spec.template.cliques[0].spec.startsAfter: [leader, cache]
    expect: {deny: [podcliqueset/starts-after]}
  - name: empty lists equal absent ones
    new:
      spec.template.cliques[0].spec.startsAfter: []
      spec.template.cliques[0].resourceSharing: []
      spec.template.resourceClaimTemplates: []
      metadata.labels.team: a
    expect: {nearMiss: [podcliqueset/starts-after, podcliqueset/resource-sharing, podcliqueset/claim-templates]}
  - name: naming the default scheduler is a change
    new:
      spec.template.cliques[0].spec.podSpec.schedulerName: default-scheduler
    expect: {deny: [podcliqueset/scheduler-name]}
  - name: an empty scheduler name is none
    new:
      spec.template.cliques[0].spec.podSpec.schedulerName: ""
    expect: {restarts: {pods: 0}, nearMiss: [podcliqueset/scheduler-name]}
  - name: the startup type changes
    new: *in-order
    expect: {deny: [podcliqueset/startup-type]}
  - name: the default startup type is spelled out
    new:
      spec.template.cliqueStartupType: CliqueStartupTypeAnyOrder
    expect: {nearMiss: [podcliqueset/startup-type]}
  - name: a scaling group is added
    new: &second-group
      spec.template.podCliqueScalingGroups[1]: {name: store, cliqueNames: [cache]}
    expect: {deny: [podcliqueset/group-set]}
  - name: the last scaling group is removed
    new:
      spec.template.podCliqueScalingGroups: null
    expect: {deny: [podcliqueset/group-set]}
  - name: scaling groups may be reordered
    old: *second-group
    move:
      spec.template.podCliqueScalingGroups[1]: spec.template.podCliqueScalingGroups[0]
    expect: {nearMiss: [podcliqueset/group-set, podcliqueset/group-members]}
  - name: a group's members may not
    new:
      spec.template.podCliqueScalingGroups[0].cliqueNames: [worker, leader]
    expect: {deny: [podcliqueset/group-members]}
  - name: a claim template asks for more devices
    old: &claim
      spec.template.resourceClaimTemplates:
        - name: fabric
          templateSpec: {spec: {devices: {requests: [{name: link, exactly: {deviceClassName: imex, tolerations: [{key: a}]}}]}}}
    new:
      spec.template.resourceClaimTemplates[0].templateSpec.spec.devices.requests[0].exactly.count: 2
    expect: {deny: [podcliqueset/claim-templates]}
  - name: what the CRD and the webhook fill into a claim template is no change
    old: *claim
    new:
      spec.template.resourceClaimTemplates[0].templateSpec.metadata: {}
      spec.template.resourceClaimTemplates[0].templateSpec.spec.devices.requests[0].exactly.tolerations[0].operator: Equal
    expect: {nearMiss: [podcliqueset/claim-templates]}
  - name: sharing is fixed at every level
    new:
      spec.template.resourceSharing: &shared [{name: fabric, scope: PerReplica}]
      spec.template.cliques[0].resourceSharing: *shared
      spec.template.podCliqueScalingGroups[0].resourceSharing: *shared
    expect:
      deny: [podcliqueset/resource-sharing]
      paths: [spec.template.resourceSharing, "spec.template.cliques[0].resourceSharing", "spec.template.podCliqueScalingGroups[0].resourceSharing"]
  - name: the NVLink group is added to the set, even an empty one
    new:
      metadata.annotations["grove.io/mnnvl-group"]: ""
    expect: {deny: [podcliqueset/mnnvl-group]}
  - name: it changes on a scaling group
    old:
      spec.template.podCliqueScalingGroups[0].annotations["grove.io/mnnvl-group"]: a
    new:
      spec.template.podCliqueScalingGroups[0].annotations["grove.io/mnnvl-group"]: b
    expect: {deny: [podcliqueset/mnnvl-group]}
  - name: it is removed from a clique
    old:
      spec.template.cliques[0].annotations["grove.io/mnnvl-group"]: a
    new:
      spec.template.cliques[0].annotations: null
    expect: {deny: [podcliqueset/mnnvl-group]}
  - name: a set from before NVLink groups takes a metadata update
    new:
      metadata.annotations.owner: search
      spec.template.podCliqueScalingGroups[0].annotations.note: x
    expect: {info: [], restarts: {pods: 0}, nearMiss: [podcliqueset/mnnvl-group]}
  - name: the termination delay, the service and the autoscalers are free
    new:
      spec.template.terminationDelay: 30m
      spec.template.headlessServiceConfig: {publishNotReadyAddresses: false}
      spec.template.cliques[0].spec.autoScalingConfig: {maxReplicas: 9}
      spec.template.podCliqueScalingGroups[0].scaleConfig: {maxReplicas: 9}
    expect:
      info: []
      restarts: {pods: 0}
      nearMiss: [podcliqueset/termination-delay, podcliqueset/autoscaler-range, podcliqueset/membership]
