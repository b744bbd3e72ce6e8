{{- $name := include "fleetgate.name" . }}
{{- $metadata := merge (dict "name" $name) (include "fleetgate.metadata" . | fromYaml) (dict "labels" .Values.monitoring.labels) }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "fleetgate.selector" . | nindent 6 }}
  endpoints:
    - port: admin
      interval: 30s
      # The alerts and the dashboard go by these two.
      relabelings:
        - {action: replace, targetLabel: job, replacement: fleetgate}
        - {action: replace, targetLabel: shard, sourceLabels: [__meta_kubernetes_pod_label_fleetgate_dev_shard]}
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- toYaml $metadata | nindent 2 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}.dashboard
  {{- include "fleetgate.metadata" . | nindent 2 }}
    grafana_dashboard: "1"
data:
  fleetgate.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
