base:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: index}
  spec:
    replicas: 5
    serviceName: index
    selector: {matchLabels: {app: index}}
    template:
      metadata: {labels: {app: index}}
      spec:
        containers: [{name: index, image: "example.test/index:8", resources: {limits: {amd.com/gpu: 1}}}]
    volumeClaimTemplates:
      - metadata: {name: shards, labels: {version: "8"}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 200Gi}}}
      - metadata: {name: journal}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}
cases:
  - name: a claim template grows
    new: &grow {"spec.volumeClaimTemplates[1].spec.resources.requests.storage": 8Gi}
    expect:
      deny: [workloads/claim-templates]
      paths: ["spec.volumeClaimTemplates[1].spec.resources.requests.storage"]
      says: ["volumeClaimTemplates[journal]", expand each claim]
  - name: its label follows the release
    new: {"spec.volumeClaimTemplates[0].metadata.labels.version": "9"}
    expect: {deny: [workloads/claim-templates], says: [keep labels that change]}
  - name: the templates are reordered
    move: {"spec.volumeClaimTemplates[1]": "spec.volumeClaimTemplates[0]"}
    expect: {deny: [workloads/claim-templates], paths: [spec.volumeClaimTemplates]}
  - name: what the API server adds to a template is no change
    new: &stored
      spec.podManagementPolicy: OrderedReady
      spec.volumeClaimTemplates[0].apiVersion: v1
      spec.volumeClaimTemplates[0].kind: PersistentVolumeClaim
      spec.volumeClaimTemplates[0].spec.volumeMode: Filesystem
      spec.volumeClaimTemplates[0].spec.resources.requests.storage: 204800Mi
      spec.volumeClaimTemplates[0].status: {phase: Pending}
    expect: {info: [], nearMiss: [workloads/claim-templates, workloads/statefulset-spec]}
  - name: an empty class differs from none
    new: {"spec.volumeClaimTemplates[0].spec.storageClassName": ""}
    expect: {deny: [workloads/claim-templates]}
  - name: both fixed fields are named
    new: {spec.serviceName: search, spec.podManagementPolicy: Parallel}
    expect: {deny: [workloads/statefulset-spec], paths: [spec.serviceName, spec.podManagementPolicy]}
  - name: the defaulted partition stays beside OnDelete
    new: {spec.updateStrategy.type: OnDelete}
    expect: {deny: [workloads/leftover-value], says: ["rollingUpdate: null"]}
  - name: a null removes it
    new: {spec.updateStrategy: {type: OnDelete, rollingUpdate: null}}
    expect: {info: []}
  - name: a type that was spelled out got no partition
    old: {spec.updateStrategy.type: RollingUpdate}
    new: {spec.updateStrategy.type: OnDelete}
    expect: {info: []}
  - name: OnDelete holds every pod
    old: {spec.updateStrategy.type: OnDelete}
    new: &bump {"spec.template.spec.containers[0].image": "example.test/index:9"}
    expect: {info: [workloads/deferred], restarts: {pods: 0}}
  - name: a partition holds the pods below it
    old: &partition {spec.updateStrategy.rollingUpdate.partition: 3}
    new: *bump
    expect: {info: [workloads/restart, workloads/deferred], restarts: {pods: 2, gpus: 2}, says: [does not reach 3 pods]}
  - name: it counts from the first ordinal
    old: {<<: *partition, spec.ordinals.start: 10}
    new: *bump
    expect: {restarts: {pods: 2}}
  - name: lowering it rolls the outdated pods above it
    source: admission
    old: {<<: *partition, status: {replicas: 5, updatedReplicas: 2}}
    new: {spec.updateStrategy.rollingUpdate.partition: 1}
    expect: {info: [workloads/restart], restarts: {pods: 2}}
  - name: raising it rolls nothing
    old: *partition
    new: {spec.updateStrategy.rollingUpdate.partition: 4}
    expect: {info: [], notChecked: [], restarts: {pods: 0, atLeast: false}}
  - name: a scale-down keeps its claims
    new: {spec.replicas: 3}
    expect: {info: [workloads/scale], nearMiss: [workloads/claim-retention]}
  - name: unless the retention policy deletes them
    old: {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}
    new: {spec.replicas: 3}
    expect: {warn: [workloads/claim-retention], says: [the claims of 2 pods]}
  - name: moved ordinals lose claims too
    old: {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}
    new: {spec.ordinals.start: 1}
    expect: {warn: [workloads/claim-retention], says: [the claims of 1 pod]}
  - name: deletion is quiet
    operation: DELETE
    expect: {info: []}
  - name: unless the claims go with it
    operation: DELETE
    old: &owns {spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete}
    expect: {warn: [workloads/claim-retention]}
  - name: a forced replacement keeps the claims
    old: &force {'metadata.annotations["argocd.argoproj.io/sync-options"]': Force=true}
    new: *grow
    expect: {warn: [workloads/forced-recreate], restarts: {pods: 5}, nearMiss: [workloads/forced-data-loss]}
  - name: unless they go with the StatefulSet
    old: {<<: [*force, *owns]}
    new: *grow
    expect: {deny: [workloads/forced-data-loss], tokens: [c25397db337c]}
  - name: the stored twin has the same token
    source: admission
    old: {<<: [*force, *owns, *stored]}
    new: *grow
    expect: {deny: [workloads/forced-data-loss], tokens: [c25397db337c]}
