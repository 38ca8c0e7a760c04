object:
  apiVersion: grove.io/v1alpha1
  kind: PodCliqueSet
  metadata: {name: subject}
  spec:
    replicas: 1
    template:
      cliques:
        - name: worker
          spec:
            roleName: worker
            replicas: 3
            minAvailable: 2
            podSpec:
              containers: [{name: main, image: "example.test/engine:1"}]
allowed:
  patch: [{op: replace, path: /spec/replicas, value: 2}]
warned:
  rule: podcliqueset/template-replicas
  patch: [{op: replace, path: /spec/template/cliques/0/spec/replicas, value: 4}]
denied:
  rule: podcliqueset/min-available
  patch: [{op: replace, path: /spec/template/cliques/0/spec/minAvailable, value: 1}]
