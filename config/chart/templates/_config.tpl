{{/* The key git of a policy set. Takes policies.git. */}}
{{- define "fleetgate.git" -}}
{{- if regexMatch (.passwordSecret | empty | ternary "^https?://[^/]*@" "^https?://[^/]*:[^/]*@") .repository }}
{{- fail "policies.git.repository must hold no password or token; use policies.git.passwordSecret" }}
{{- end -}}
url: {{ quote .repository }}
ref: {{ quote .ref }}
interval: {{ quote .period }}
{{- if regexMatch "^https?://" .repository }}
{{- if .passwordSecret }}
usernameFile: /etc/fleetgate/git/login/username
tokenFile: /etc/fleetgate/git/login/password
{{- if hasPrefix "http://" .repository }}
allowUnencryptedToken: true
{{- end }}
{{- end }}
{{- if .caSecret }}
caFile: /etc/fleetgate/git/ca/ca.crt
{{- end }}
{{- else if not (regexMatch "^(file|git)://" .repository) }}
{{- if not .sshSecret }}{{ fail "policies.git.repository is an SSH URL, which needs policies.git.sshSecret" }}{{ end }}
sshKeyFile: /etc/fleetgate/git/ssh/ssh
knownHostsFile: /etc/fleetgate/git/ssh/known_hosts
{{- end }}
{{- end }}

{{/* The next two take a dict of root and shard. */}}

{{/* What the gateway reads only at its start. A change to it rolls the Pods. */}}
{{- define "fleetgate.startSettings" -}}
{{- $values := .root.Values }}
{{- $host := eq $values.ipFamily "IPv6" | ternary "::" "0.0.0.0" -}}
stateDir: /var/lib/fleetgate/state
admission:
  host: {{ quote $host }}
  port: 8443
  url: {{ quote .shard.url }}
  warmUp: {{ int $values.warmUpSeconds }}s
  stopDelay: {{ int $values.stopDelaySeconds }}s
  {{- if $values.excludeOwnNamespace }}
  namespace: {{ quote .root.Release.Namespace }}
  {{- if $values.hostCluster }}
  hostCluster: {{ quote $values.hostCluster }}
  {{- else }}
  hostKubeconfig: /etc/fleetgate/config/hub.kubeconfig
  {{- end }}
  {{- else if $values.hostCluster }}
  {{- fail "hostCluster has no use without excludeOwnNamespace" }}
  {{- end }}
  {{ $values.tls.certificateSecret | empty | ternary "ca" "tls" }}:
    certFile: /etc/fleetgate/tls/tls.crt
    keyFile: /etc/fleetgate/tls/tls.key
    {{- if and $values.tls.certificateSecret (not $values.tls.systemRoots) }}
    caFile: /etc/fleetgate/tls/ca.crt
    {{- end }}
admin:
  host: {{ quote $host }}
  port: 8080
  tokenFile: /etc/fleetgate/admin/token
replicas:
  leaseNamespace: {{ quote $values.leaseNamespace }}
  peers: ["http://{{ .shard.workload }}-headless.{{ .root.Release.Namespace }}.svc:8080"]
{{- with $values.history }}
history:
  retentionDays: {{ .retentionDays | default 400 | int }}
  {{- if .url }}
  url: {{ quote .url }}
  {{- if .passwordSecret }}
  passwordFile: /etc/fleetgate/history/login/password
  {{- end }}
  {{- if .caSecret }}
  caFile: /etc/fleetgate/history/ca/ca.crt
  {{- end }}
  {{- else if or .passwordSecret .caSecret }}
  {{- fail "history.passwordSecret and history.caSecret have no use without history.url" }}
  {{- end }}
{{- end }}
{{- end }}

{{/* What it reloads. */}}
{{- define "fleetgate.fleetSettings" -}}
{{- $values := .root.Values }}
{{- if not (or $values.clusters $values.clusterSources) }}
  {{- fail "set clusters or clusterSources" }}
{{- end }}
{{- $sources := deepCopy $values.clusterSources }}
{{- range $sources }}
  {{- range pick . "clusterApi" "argoCd" }}
    {{- if not .kubeconfig }}
      {{- $_ := set . "kubeconfig" "/etc/fleetgate/config/hub.kubeconfig" }}
    {{- end }}
  {{- end }}
{{- end }}
{{- $sets := list }}
{{- with $values.policies }}
  {{- if .inline }}
    {{- $sets = append $sets (dict "name" "inline" "path" "/etc/fleetgate/policies/inline") }}
  {{- end }}
  {{- if .configMap }}
    {{- $sets = append $sets (dict "name" "configmap" "path" "/etc/fleetgate/policies/configmap") }}
  {{- end }}
  {{- if .git.repository }}
    {{- $sets = append $sets (dict "name" "git" "path" (print "/etc/fleetgate/policies/git/current/" .git.path | clean)) }}
  {{- end }}
{{- end }}
{{- $sets = deepCopy ($values.policySets | default $sets) }}
{{- /* This path stands for the root of policies.git, and is not on disk. */}}
{{- $repository := "/etc/fleetgate/policies/git/current" }}
{{- range $sets }}
  {{- $path := .path | default "" | toString }}
  {{- $path = isAbs $path | ternary $path (print "/etc/fleetgate/config/" $path) | clean }}
  {{- if and $values.policies.git.repository (not .git) (hasPrefix (print $repository "/") (print $path "/")) }}
    {{- $_ := set . "git" (include "fleetgate.git" $values.policies.git | fromYaml) }}
    {{- $_ := set . "path" (trimPrefix $repository $path | trimPrefix "/" | default ".") }}
  {{- end }}
{{- end }}
{{- if and $values.policies.git.repository (contains "policies/git/current" (toJson (list $values.clusters $sources))) }}
  {{- fail (print "only policySets can read " $repository "; put other files in a Secret or a volume") }}
{{- end }}
{{- $settings := dict "policySets" $sets }}
{{- range $settings.policySets }}
  {{- if and $values.policies.rollout (not $values.policySets) }}
    {{- $_ := set . "rollout" $values.policies.rollout }}
  {{- end }}
  {{- if and .rollout (not $values.history.url) }}
    {{- fail "a rollout needs history.url, as replicas and shards must share its state" }}
  {{- end }}
{{- end }}
{{- if and $values.policies.rollout $values.policySets }}
  {{- fail "policies.rollout has no use with policySets; give those sets a rollout of their own" }}
{{- end }}
{{- range $key, $value := dict "clusters" $values.clusters "clusterSources" $sources "shard" .shard.selector "audit" $values.audit "registries" $values.registries "sigstore" $values.sigstore "externalData" $values.externalData }}
  {{- if $value }}{{ $_ := set $settings $key $value }}{{ end }}
{{- end }}
{{- toYaml $settings }}
{{- end }}
