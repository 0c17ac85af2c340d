{{- if .Values.ingress.enabled }}
{{- $server := (include "planlock.components" . | fromJson).server }}
{{- $url := get .Values.server.config "atlantis-url" | urlParse }}
{{- $host := $url.hostname | required "The ingress takes its host from server.config.atlantis-url. Set it, such as https://planlock.example.com." | lower }}
{{- $base := trimSuffix "/" $url.path }}
{{- /* An Ingress cannot deny a path, so this lists all but /internal, /metrics and /readyz. */}}
{{- $prefixes := list
  ".well-known" "api" "assets" "auth" "events" "healthz"
  "apply" "jobs" "lock" "status"
  "account" "audit" "drift" "hooks" "locks" "plans" "projects" "pulls" "runs" "workers" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "planlock.metadata" $server | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- $backend := dict "service" (dict "name" $server.name "port" (dict "name" "http")) | toJson }}
          {{- range list $base (printf "%s/" $base) | compact }}
          - { path: {{ quote . }}, pathType: Exact, backend: {{ $backend }} }
          {{- end }}
          {{- range $prefixes }}
          - { path: {{ printf "%s/%s" $base . | quote }}, pathType: Prefix, backend: {{ $backend }} }
          {{- end }}
{{- end }}
