{{- range include "planlock.components" . | fromJson }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "planlock.metadata" . | nindent 2 }}
data: {{- include "planlock.files" . | nindent 2 }}
{{- end }}
