base:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: exporter}
  spec:
    selector: {matchLabels: {app: exporter}}
    template:
      metadata: {labels: {app: exporter}}
      spec:
        containers:
          - {name: exporter, image: "example.test/exporter:4", resources: {requests: {memory: 1Gi, cpu: 500m}}}
cases:
  - name: a manifest does not show how many pods restart
    new: &bump {"spec.template.spec.containers[0].image": "example.test/exporter:5"}
    expect: {info: [workloads/restart], restarts: {pods: null, gpus: 0}}
  - name: a status does
    source: admission
    old: {status: {currentNumberScheduled: 12, updatedNumberScheduled: 12}}
    new: *bump
    expect: {restarts: {pods: 12, gpus: 0}}
  - name: OnDelete restarts nothing
    old: {spec.updateStrategy.type: OnDelete}
    new: *bump
    expect: {info: [workloads/deferred], restarts: {pods: 0, gpus: 0}}
  - name: the switch to OnDelete is accepted, unlike a StatefulSet's
    new: {spec.updateStrategy.type: OnDelete}
    expect: {info: [], nearMiss: [workloads/leftover-value]}
  - name: the selector is fixed
    new: {spec.selector: {matchExpressions: [{key: app, operator: In, values: [exporter]}]}}
    expect: {deny: [workloads/selector]}
  - name: a quantity in another notation is a new revision
    new: {"spec.template.spec.containers[0].resources.requests.memory": 1073741824}
    expect: {warn: [workloads/needless-restart], says: [another spelling]}
  - name: one in the same notation is not
    new: {"spec.template.spec.containers[0].resources.requests": {memory: 1024Mi, cpu: 0.5}}
    expect: {info: [], restarts: {pods: 0}}
