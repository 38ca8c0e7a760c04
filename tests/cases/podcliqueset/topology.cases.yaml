base: set.yaml
cases:
  - name: a constraint is added
    new: &rack
      spec.template.topologyConstraint: {topologyName: hall, pack: {required: rack}}
    expect: {deny: [podcliqueset/topology], says: [is added]}
  - name: a constraint is removed
    old: *rack
    new:
      spec.template.topologyConstraint: null
    expect: {deny: [podcliqueset/topology], says: [is removed]}
  - name: the topology's name changes
    old: *rack
    new:
      spec.template.topologyConstraint.topologyName: annex
    expect: {deny: [podcliqueset/topology]}
  - name: writing out an inherited name is a change
    old:
      spec.template.topologyConstraint: {topologyName: hall, pack: {required: rack}}
      spec.template.podCliqueScalingGroups[0].topologyConstraint: {pack: {required: host}}
    new:
      spec.template.podCliqueScalingGroups[0].topologyConstraint.topologyName: hall
    expect: {deny: [podcliqueset/topology]}
  - name: packDomain moves to pack.required
    old: &deprecated
      spec.template.topologyConstraint: {topologyName: hall, packDomain: rack}
    new: *rack
    expect:
      info: []
      nearMiss: [podcliqueset/topology, podcliqueset/deprecated-pack-domain, podcliqueset/constraint-form]
  - name: it may not move back
    old: *rack
    new: *deprecated
    expect: {deny: [podcliqueset/topology], nearMiss: [podcliqueset/new-pack-domain]}
  - name: nor to another level
    old: *deprecated
    new:
      spec.template.topologyConstraint: {topologyName: hall, pack: {required: host}}
    expect: {deny: [podcliqueset/topology]}
  - name: nor gain a preference on the way
    old: *deprecated
    new:
      spec.template.topologyConstraint: {topologyName: hall, pack: {required: rack, preferred: host}}
    expect: {deny: [podcliqueset/topology]}
  - name: a set from before topologies had names gains one
    old: &legacy
      spec.template.topologyConstraint: {packDomain: rack}
    new: *deprecated
    expect:
      info: [podcliqueset/deprecated-pack-domain]
      notChecked: ["*"]
      nearMiss: [podcliqueset/topology, podcliqueset/topology-name]
  - name: repair and migration take two updates
    old: *legacy
    new: *rack
    expect: {deny: [podcliqueset/topology], says: [in a second update]}
  - name: migrating first leaves it without a name
    old: *legacy
    new:
      spec.template.topologyConstraint: {pack: {required: rack}}
    expect: {deny: [podcliqueset/topology-name]}
  - name: until it is repaired, the webhook refuses every update
    old: *legacy
    new:
      metadata.labels.team: a
    expect: {warn: [podcliqueset/topology-name], says: [refuses updates until it is mended]}
  - name: a constraint that inherits its name needs no repair, and gets none
    old:
      spec.template.topologyConstraint: {topologyName: hall, packDomain: rack}
      spec.template.cliques[2].topologyConstraint: {packDomain: host}
    new:
      spec.template.cliques[2].topologyConstraint.topologyName: hall
    expect: {deny: [podcliqueset/topology]}
  - name: a new set may not use packDomain, whatever is approved
    operation: CREATE
    new: *deprecated
    expect: {deny: [podcliqueset/new-pack-domain], tokens: []}
  - name: a new constraint needs a name
    operation: CREATE
    new:
      spec.template.cliques[2].topologyConstraint: {pack: {required: host}}
    expect: {deny: [podcliqueset/topology-name]}
  - name: a member inherits its group's, and the rest is the cluster's to judge
    operation: CREATE
    new:
      spec.template.podCliqueScalingGroups[0].topologyConstraint: {topologyName: hall, pack: {required: rack}}
      spec.template.cliques[2].topologyConstraint: {pack: {preferred: host}}
    expect:
      notChecked: ["*"]
      nearMiss: [podcliqueset/topology-name, podcliqueset/new-pack-domain, podcliqueset/scheduler-topology]
  - name: a set has one topology
    operation: CREATE
    new:
      spec.template.podCliqueScalingGroups[0].topologyConstraint: {topologyName: hall, pack: {required: rack}}
      spec.template.cliques[0].topologyConstraint: {topologyName: annex, pack: {required: rack}}
    expect: {deny: [podcliqueset/topology-name], says: [a second topology]}
  - name: a constraint names a valid domain
    operation: CREATE
    new:
      spec.template.topologyConstraint: {topologyName: hall}
      spec.template.cliques[0].topologyConstraint: {pack: {required: Rack}}
    expect: {deny: [podcliqueset/constraint-form], says: [names no domain, an invalid domain name]}
  - name: packDomain and pack.required exclude each other
    old: *deprecated
    new:
      spec.template.topologyConstraint.pack.required: rack
    expect: {deny: [podcliqueset/constraint-form, podcliqueset/topology]}
---
base: set.yaml
cases:
  - name: each constraint with no topology has a token of its own
    operation: CREATE
    new:
      spec.template.cliques[0].topologyConstraint: {pack: {required: rack}}
      spec.template.cliques[3].topologyConstraint: {pack: {required: rack}}
    expect: {deny: [podcliqueset/topology-name], tokens: [cf4772b317a9, d54222b732e6]}
  - name: a legacy constraint that is removed gets the advice to repair it
    old: {spec.template.topologyConstraint: {packDomain: rack}}
    new: {spec.template.topologyConstraint: null}
    expect: {deny: [podcliqueset/topology], says: [add topologyName alone]}
  - name: a sound one does not
    old: {spec.template.topologyConstraint: {topologyName: hall, pack: {required: rack}}}
    new: {spec.template.topologyConstraint: null}
    expect: {deny: [podcliqueset/topology], says: [create a PodCliqueSet under a new name]}
