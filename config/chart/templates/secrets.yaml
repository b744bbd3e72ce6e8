{{- $tls := .Values.tls }}
{{- if and $tls.caSecret $tls.certificateSecret }}
  {{- fail "set tls.caSecret or tls.certificateSecret, not both" }}
{{- end }}
{{- if and $tls.systemRoots (not $tls.certificateSecret) }}
  {{- fail "tls.systemRoots needs tls.certificateSecret" }}
{{- end }}
{{- range $purpose, $given := dict "ca" (or $tls.caSecret $tls.certificateSecret) "admin" .Values.adminTokenSecret "callers" .Values.callerKeySecret }}
{{- if not $given }}
{{- $name := printf "%s-%s" (include "fleetgate.name" $) $purpose }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace $name).data }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  {{- include "fleetgate.metadata" $ | nindent 2 }}
  annotations:
    # The clusters' registrations outlive the release, and depend on the CA and the callers' key.
    helm.sh/resource-policy: keep
type: {{ eq $purpose "ca" | ternary "kubernetes.io/tls" "Opaque" }}
data:
  {{- if $kept }}
  {{- toYaml $kept | nindent 2 }}
  {{- else if eq $purpose "ca" }}
  {{- $authority := genCA $name 3650 }}
  tls.crt: {{ b64enc $authority.Cert }}
  tls.key: {{ b64enc $authority.Key }}
  {{- else }}
  {{ eq $purpose "admin" | ternary "token" "key" }}: {{ randAlphaNum 48 | b64enc }}
  {{- end }}
{{- end }}
{{- end }}
