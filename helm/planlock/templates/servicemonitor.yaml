{{- if .Values.serviceMonitor.enabled }}
{{- $server := (include "planlock.components" . | fromJson).server }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $server.name }}
  labels: {{- merge (dict) (.Values.serviceMonitor.labels | default dict) $server.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- toYaml $server.selector | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        type: Bearer
        credentials: { name: {{ quote .Values.server.existingSecret }}, key: PLANLOCK_METRICS_SECRET }
{{- end }}
