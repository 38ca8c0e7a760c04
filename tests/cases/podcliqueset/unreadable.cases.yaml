base: set.yaml
cases:
  - name: a count that is text is an error
    new:
      spec.template.cliques[0].spec.replicas: three
    expect: {errors: ["spec.template.cliques[0].spec.replicas"], restarts: {pods: null}}
  - name: so are cliques that are no list
    new:
      spec.template.cliques: {router: {}}
    expect: {errors: [spec.template.cliques]}
  - name: and a duration without a unit
    new:
      spec.template.terminationDelay: "30"
    expect: {errors: [spec.template.terminationDelay]}
  - name: and a GPU count that is no quantity
    new:
      spec.template.cliques[2].spec.podSpec.containers[0].resources.limits["nvidia.com/gpu"]: many
    expect: {errors: ['spec.template.cliques[2].spec.podSpec.containers[0].resources.limits["nvidia.com/gpu"]']}
  - name: one unreadable value hides no other finding
    new:
      spec.template.cliques[0].spec.minAvailable: two
      spec.template.cliques[3].spec.roleName: store
    expect: {errors: ["spec.template.cliques[0].spec.minAvailable"], deny: [podcliqueset/role-name]}
  - name: an unreadable old value does not block its repair
    old:
      spec.template.cliques[0].spec.minAvailable: two
    new:
      spec.template.cliques[0].spec.minAvailable: 2
    expect: {notChecked: ["*"]}
  - name: nor does an unreadable old template
    old:
      spec.template.podCliqueScalingGroups: decode
    new:
      spec.template.podCliqueScalingGroups: [{name: decode, cliqueNames: [leader, worker]}]
    expect: {notChecked: ["*"], restarts: {pods: null}}
  - name: the fields of a newer operator pass
    new:
      spec.template.cliques[0].rollingUpdate: {maxUnavailable: 2}
      spec.template.podCliqueScalingGroups[0].rollingUpdate: {progressDeadline: 10m}
    expect: {info: [], restarts: {pods: 0}}
  - name: an unknown version is not checked
    old:
      apiVersion: grove.io/v1
    new:
      spec.template.cliques[0].spec.roleName: gateway
    expect: {checked: false}
