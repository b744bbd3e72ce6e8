{{- range include "fleetgate.shards" . | fromJsonArray }}
{{- $shard := . }}
{{- $both := dict "root" $ "shard" . }}
{{- $folders := include "fleetgate.folders" $both | fromYaml }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .workload }}
  {{- include "fleetgate.metadata" $ | nindent 2 }}
spec:
  replicas: {{ int .replicas }}
  serviceName: {{ .workload }}-headless
  podManagementPolicy: Parallel
  # A load balancer needs about as long to take a Pod in as to take one out.
  minReadySeconds: {{ int $.Values.stopDelaySeconds }}
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) .labels $.Values.podLabels | toYaml | nindent 8 }}
      annotations:
        fleetgate.dev/start-settings: {{ include "fleetgate.startSettings" $both | sha256sum | quote }}
        kubectl.kubernetes.io/default-container: fleetgate
        {{- with $.Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "fleetgate.name" $ }}
      automountServiceAccountToken: {{ or (include "fleetgate.findsHost" $) (include "fleetgate.hubNamespaces" $ | fromJsonArray) | empty | not }}
      enableServiceLinks: false
      # The requests in flight get up to 35 s after the delay.
      terminationGracePeriodSeconds: {{ add $.Values.stopDelaySeconds 40 }}
      securityContext: {{- toYaml $.Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := merge (dict "imagePullSecrets" $.Values.image.pullSecrets) (pick $.Values "priorityClassName" "nodeSelector" "tolerations" "affinity") }}
      {{- if $value }}{{ dict $key $value | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      {{- with $.Values.spread }}
      topologySpreadConstraints:
        {{- range $key, $otherwise := . }}
        - topologyKey: {{ quote $key }}
          maxSkew: 1
          whenUnsatisfiable: {{ $otherwise }}
          labelSelector:
            matchLabels: {{- toYaml $shard.labels | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- with $.Values.extraInitContainers }}
      initContainers: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: fleetgate
          {{- include "fleetgate.image" $ | nindent 10 }}
          args:
            - serve
            - --config=/etc/fleetgate/config/fleetgate.yaml
            - --replica-url=http://{{ eq $.Values.ipFamily "IPv6" | ternary "[$(POD_IP)]" "$(POD_IP)" }}:8080
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            {{- with $.Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: admission, containerPort: 8443}
            - {name: admin, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $.Values.resources | nindent 12 }}
          securityContext: {{- include "fleetgate.confined" $ | nindent 12 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/fleetgate}
            - {name: tmp, mountPath: /tmp}
            {{- range $folder, $_ := $folders }}
            - {name: {{ include "fleetgate.volume" $folder }}, mountPath: /etc/fleetgate/{{ $folder }}, readOnly: true}
            {{- end }}
            {{- with $.Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if not $.Values.persistence.enabled }}
        - {name: state, emptyDir: {}}
        {{- end }}
        {{- range $folder, $volume := $folders }}
        - name: {{ include "fleetgate.volume" $folder }}
          {{- toYaml $volume | nindent 10 }}
        {{- end }}
        {{- with $.Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- if $.Values.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ quote $.Values.persistence.size }}}}
  {{- end }}
{{- if $.Values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .workload }}
  {{- include "fleetgate.metadata" $ | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
{{- end }}
{{- end }}
