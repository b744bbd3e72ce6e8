{{- range include "fleetgate.shards" . | fromJsonArray }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .workload }}
  {{- include "fleetgate.metadata" $ | nindent 2 }}
  {{- with .service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .service.type }}
  {{- with .service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{- toYaml . | nindent 4 }}
  {{- end }}
  selector: {{- toYaml .labels | nindent 4 }}
  ports:
    - {name: admission, port: {{ int .service.port }}, targetPort: admission}
---
# The admin port is plain HTTP, so it stays off the Service that is exposed.
apiVersion: v1
kind: Service
metadata:
  name: {{ .workload }}-headless
  {{- include "fleetgate.metadata" $ | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- toYaml .labels | nindent 4 }}
  ports:
    - {name: admin, port: 8080, targetPort: admin}
{{- end }}
