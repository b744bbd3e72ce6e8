{{- define "fleetgate.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "fleetgate.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* The Pod that creates the Secrets. Takes a dict of root, account and options. */}}
{{- define "fleetgate.secretsPod" -}}
{{- $values := .root.Values -}}
metadata:
  {{- /* A service mesh's sidecar would keep the Job from ending. */}}
  labels: {{- merge (dict "sidecar.istio.io/inject" "false") (include "fleetgate.selector" .root | fromYaml) $values.podLabels | toYaml | nindent 4 }}
  annotations: {{- merge (dict "linkerd.io/inject" "disabled") $values.podAnnotations | toYaml | nindent 4 }}
spec:
  restartPolicy: OnFailure
  serviceAccountName: {{ .account }}
  automountServiceAccountToken: true
  enableServiceLinks: false
  securityContext: {{- toYaml $values.podSecurityContext | nindent 4 }}
  {{- /* It runs on the gateway's nodes, but need not keep away from the gateway's Pods. */}}
  {{- $placement := dict "imagePullSecrets" $values.image.pullSecrets "affinity" (pick ($values.affinity | default dict) "nodeAffinity") }}
  {{- range $key, $value := merge $placement (pick $values "priorityClassName" "nodeSelector" "tolerations") }}
  {{- if $value }}{{ dict $key $value | toYaml | nindent 2 }}{{ end }}
  {{- end }}
  containers:
    - name: create-secrets
      {{- include "fleetgate.image" .root | nindent 6 }}
      args:
        - create-secrets
        - --kubeconfig=/etc/fleetgate/config/hub.kubeconfig
        - --namespace={{ .root.Release.Namespace }}
        {{- toYaml .options | nindent 8 }}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {cpu: "1", memory: 256Mi}
      securityContext: {{- include "fleetgate.confined" . | nindent 8 }}
      volumeMounts:
        - {name: config, mountPath: /etc/fleetgate/config, readOnly: true}
        - {name: tmp, mountPath: /tmp}
  volumes:
    - name: config
      configMap: {name: {{ (include "fleetgate.shards" .root | fromJsonArray | first).workload }}}
    - {name: tmp, emptyDir: {}}
{{- end }}

{{/* As a YAML map, each folder below /etc/fleetgate, and the volume that fills it. */}}
{{- define "fleetgate.folders" -}}
{{- $values := .root.Values }}
{{- $name := include "fleetgate.name" .root -}}
config:
  configMap: {name: {{ .shard.workload }}}
tls:
  secret: {secretName: {{ coalesce $values.tls.certificateSecret $values.tls.caSecret (print $name "-ca") | quote }}}
admin:
  secret: {secretName: {{ $values.adminTokenSecret | default (print $name "-admin") | quote }}}
callers:
  secret: {secretName: {{ $values.callerKeySecret | default (print $name "-callers") | quote }}}
kubeconfigs:
  secret: {secretName: {{ include "fleetgate.kubeconfigsSecret" .root | quote }}, optional: true}
{{- /* Optional, as a missing Secret of the history must not keep a gateway from starting. */}}
{{- with ($values.history).passwordSecret }}
history/login:
  secret: {secretName: {{ quote . }}, optional: true, items: [{key: password, path: password}]}
{{- end }}
{{- with ($values.history).caSecret }}
history/ca:
  secret: {secretName: {{ quote . }}, optional: true, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- range $values.secrets }}
secrets/{{ . }}:
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- if $values.policies.inline }}
policies/inline:
  configMap: {name: {{ $name }}.policies}
{{- end }}
{{- with $values.policies.configMap }}
policies/configmap:
  configMap: {name: {{ quote . }}}
{{- end }}
{{- /* Optional too, as the last good commit serves without them. */}}
{{- if $values.policies.git.repository }}
{{- range $folder, $key := dict "login" "passwordSecret" "ssh" "sshSecret" "ca" "caSecret" }}
{{- with get $values.policies.git $key }}
git/{{ $folder }}:
  secret: {secretName: {{ quote . }}, optional: true}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* The name of a folder's volume. A Secret's name may be too long for one, or have dots. */}}
{{- define "fleetgate.volume" -}}
{{ hasPrefix "secrets/" . | ternary (print "secret-" (sha256sum . | trunc 8)) (replace "/" "-" .) }}
{{- end }}
