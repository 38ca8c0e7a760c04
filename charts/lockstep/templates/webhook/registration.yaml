{{- $policies := include "lockstep.policies" . | fromJson }}
{{- if and (eq .Values.host "webhook") $policies }}
{{- $name := print (include "lockstep.name" .) "-webhook" }}
{{- $tls := .Values.webhook.tls }}
{{- $ca := b64enc $tls.ca }}
{{- if ne (empty $tls.secretName) (empty (or $tls.ca $tls.certManagerCertificate)) }}
  {{- fail "webhook.tls.secretName goes together with webhook.tls.ca or webhook.tls.certManagerCertificate" }}
{{- end }}

{{- if not $tls.secretName }}
{{- /* An upgrade keeps the certificate, since the pods would get a new one later than the API server. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $name).data }}
{{- if not (get ($data | default dict) "ca.crt") }}
  {{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
  {{- $authority := genCA $name 3650 }}
  {{- $leaf := genSignedCert $name nil (list $host) 3650 $authority }}
  {{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key) }}
{{- end }}
{{- $ca = get $data "ca.crt" }}
apiVersion: v1
kind: Secret
{{ include "lockstep.metadata" (list . "webhook") }}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "lockstep.clusterMetadata" (list . "webhook") }}
  {{- with $tls.certManagerCertificate }}
  annotations:
    cert-manager.io/inject-ca-from: {{ print $.Release.Namespace "/" . | quote }}
  {{- end }}
webhooks:
  {{- range $id, $policy := $policies }}
  - name: {{ $id }}.lockstep.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}, port: 443, path: /validate/{{ $id }}}
      {{- with $ca }}
      caBundle: {{ . }}
      {{- end }}
    {{- include "lockstep.match" (list $ $policy) | nindent 4 }}
  {{- end }}
{{- end }}
