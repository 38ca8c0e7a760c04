base:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec:
    template:
      metadata: {labels: {task: migrate}}
      spec:
        restartPolicy: Never
        containers: [{name: migrate, image: "example.test/schema:12", env: [{name: PASSWORD, value: hunter2}]}]
cases:
  - name: the image is fixed
    new: &bump {"spec.template.spec.containers[0].image": "example.test/schema:13"}
    expect:
      deny: [workloads/job-template]
      paths: ["spec.template.spec.containers[0].image"]
      nearMiss: [workloads/hook-recreate]
  - name: a changed env value is named and not shown
    new: {"spec.template.spec.containers[0].env[0].value": hunter3}
    expect: {deny: [workloads/job-template], says: ["containers[migrate].env[PASSWORD].value changes"]}
  - name: a removed entry is reported at its list
    new: {"spec.template.spec.containers[0].env": []}
    expect: {deny: [workloads/job-template], paths: ["spec.template.spec.containers[0].env"], says: ["env[PASSWORD] is removed"]}
  - name: limits and deadlines are free
    new: {spec.parallelism: 3, spec.backoffLimit: 1, spec.activeDeadlineSeconds: 60, spec.suspend: true}
    expect: {info: [], nearMiss: [workloads/job-template, workloads/job-spec]}
  - name: completions are fixed
    new: {spec.completions: 3}
    expect: {deny: [workloads/job-spec], says: [completions changes from 1 to 3]}
  - name: their default may be spelled out
    new: {spec.completions: 1, spec.completionMode: NonIndexed}
    expect: {}
  - name: but not removed, since the stored parallelism keeps it from coming back
    old: {spec.completions: 1}
    new: {spec.completions: null}
    expect: {deny: [workloads/job-spec]}
  - name: an indexed Job is resized together with its parallelism
    old: &indexed {spec.completionMode: Indexed, spec.completions: 4, spec.parallelism: 4}
    new: {spec.completions: 6, spec.parallelism: 6}
    expect: {}
  - name: and not alone
    old: *indexed
    new: {spec.completions: 6}
    expect: {deny: [workloads/job-spec], says: [give parallelism the same value]}
  - name: a failure policy cannot be added
    new: {spec.podFailurePolicy.rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
    expect: {deny: [workloads/job-spec], paths: [spec.podFailurePolicy]}
  - name: a suspended Job may be placed, if it never started
    old: &suspended {spec.suspend: true}
    new: &place
      spec.template.spec.nodeSelector: {pool: batch}
      spec.template.spec.affinity.nodeAffinity: {}
    expect: {notChecked: [workloads/job-template]}
  - name: the status shows that it never did
    source: admission
    old: *suspended
    new: *place
    expect: {notChecked: []}
  - name: or that it did
    old: {<<: *suspended, status.startTime: "2026-01-05T10:00:00Z"}
    new: *place
    expect: {deny: [workloads/job-template], notChecked: []}
  - name: suspending it in the same update is too late
    new: {<<: [*suspended, *place]}
    expect: {deny: [workloads/job-template]}
  - name: its pod affinity stays fixed
    old: *suspended
    new: {spec.template.spec.affinity.podAntiAffinity: {}}
    expect: {deny: [workloads/job-template]}
  - name: removing its last label takes the generated ones along
    old: *suspended
    new: {spec.template.metadata: null}
    expect: {deny: [workloads/job-template], paths: [spec.template.metadata.labels]}
  - name: a Helm hook is created anew
    old: {'metadata.annotations["helm.sh/hook"]': "pre-install,pre-upgrade"}
    new: *bump
    expect: {info: [workloads/hook-recreate], effects: [recreate]}
  - name: and so is an Argo CD hook
    old: {'metadata.annotations["argocd.argoproj.io/hook"]': PreSync}
    new: *bump
    expect: {info: [workloads/hook-recreate]}
  - name: Force with Replace runs it again for any change
    old: {'metadata.annotations["argocd.argoproj.io/sync-options"]': "Replace=true,Force=true"}
    new: {spec.backoffLimit: 1}
    expect: {warn: [workloads/forced-recreate]}
  - name: Skip is no hook
    old: {'metadata.annotations["argocd.argoproj.io/hook"]': Skip}
    new: *bump
    expect: {deny: [workloads/job-template]}
  - name: a server-side apply is never forced
    old: {'metadata.annotations["argocd.argoproj.io/sync-options"]': "Force=true,ServerSideApply=true"}
    new: *bump
    expect: {deny: [workloads/job-template]}
