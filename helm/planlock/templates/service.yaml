{{- $server := (include "planlock.components" . | fromJson).server -}}
apiVersion: v1
kind: Service
metadata: {{- include "planlock.metadata" $server | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector: {{- toYaml $server.selector | nindent 4 }}
  ports:
    - { name: http, port: {{ int .Values.service.port }}, targetPort: http }
