base: set.yaml
cases:
  - name: a token is printed for manifests
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 2
      spec.template.cliqueStartupType: CliqueStartupTypeInOrder
    expect: {deny: [podcliqueset/min-available, podcliqueset/startup-type], tokens: [ae318b94af15, e5d79c0d802c]}
  - name: it is the same for their defaulted twins
    source: admission
    old: &stored
      metadata.namespace: default
      spec.template.podCliqueScalingGroups[0].minAvailable: 1
      spec.template.cliqueStartupType: CliqueStartupTypeAnyOrder
      spec.template.terminationDelay: 4h0m0s
      spec.template.cliques[1].spec.minAvailable: 1
      spec.template.cliques[3].spec.minAvailable: 1
      spec.template.cliques[3].spec.podSpec.restartPolicy: Always
      spec.template.cliques[3].spec.podSpec.terminationGracePeriodSeconds: 30
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 2
      spec.template.cliqueStartupType: CliqueStartupTypeInOrder
    expect: {deny: [podcliqueset/min-available, podcliqueset/startup-type], tokens: [ae318b94af15, e5d79c0d802c]}
  - name: it turns that denial into a warning
    source: admission
    old: *stored
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 2
      metadata.annotations["lockstep.dev/approve"]: ae318b94af15
    expect: {warn: [podcliqueset/min-available], says: [the operator's webhook still refuses it]}
  - name: and no other
    source: admission
    old: *stored
    new:
      spec.template.podCliqueScalingGroups[0].minAvailable: 3
      metadata.annotations["lockstep.dev/approve"]: ae318b94af15
    expect: {deny: [podcliqueset/min-available], info: [lockstep/unused-approval]}
