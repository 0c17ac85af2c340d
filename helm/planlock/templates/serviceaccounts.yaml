{{- range include "planlock.components" . | fromJson }}
{{- if not .values.serviceAccount.existingName }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "planlock.metadata" . | nindent 2 }}
  {{- with .values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
