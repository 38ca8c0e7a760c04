{{/* The start of each object's name. It leaves room for the longest ending in a Service's 63 characters. */}}
{{- define "lockstep.name" -}}
{{ contains "lockstep" .Release.Name | ternary .Release.Name (print .Release.Name "-lockstep") | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "lockstep.labels" -}}
app.kubernetes.io/name: lockstep
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "lockstep.selector" -}}
app.kubernetes.io/name: lockstep
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes the root and the name's ending. */}}
{{- define "lockstep.metadata" -}}
{{ include "lockstep.clusterMetadata" . }}
  namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{- define "lockstep.clusterMetadata" -}}
metadata:
  name: {{ include "lockstep.name" (first .) }}-{{ last . }}
  labels: {{- include "lockstep.labels" (first .) | nindent 4 }}
{{- end }}

{{/* What the two Deployments share, down to their container's image. Takes the root, a component and its configuration. */}}
{{- define "lockstep.deployment" -}}
{{- $root := first . }}
{{- $component := index . 1 }}
{{- $values := get $root.Values $component }}
{{- $selector := include "lockstep.selector" (list $root $component) -}}
apiVersion: apps/v1
kind: Deployment
{{ include "lockstep.metadata" (list $root $component) }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      # The configuration is read once, so a change must restart the pods.
      annotations: {{ merge (dict "checksum/configuration" (last . | sha256sum)) $values.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ include "lockstep.name" $root }}-{{ $component }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      {{- with $root.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick $values "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with $value }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
      containers:
        - name: {{ $component }}
          image: {{ print $root.Values.image.repository ":" ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $root.Values.image.pullPolicy }}
          resources: {{ toJson $values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
{{- end }}
