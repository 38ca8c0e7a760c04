# The chart's values for this policy.
values:
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [UPDATE]}
  settings:
    severity: {custom/history-grows: warn}
    kinds:
      - group: apps
        kind: Deployment
        rules:
          - {id: account-fixed, path: spec.template.spec.serviceAccountName, check: immutable}
          - {id: history-grows, path: spec.revisionHistoryLimit, check: grow-only}
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: subject}
  spec:
    selector: {matchLabels: {app: subject}}
    template:
      metadata: {labels: {app: subject}}
      spec:
        containers: [{name: main, image: "example.test/web:1"}]
allowed:
  patch: [{op: replace, path: /spec/revisionHistoryLimit, value: 20}]
warned:
  rule: custom/history-grows
  patch: [{op: replace, path: /spec/revisionHistoryLimit, value: 5}]
denied:
  rule: custom/account-fixed
  patch: [{op: add, path: /spec/template/spec/serviceAccountName, value: other}]
