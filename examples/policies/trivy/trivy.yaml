severity: [HIGH, CRITICAL]
format: template
# A line that starts with FAIL fails the set.
template: |
  {{- range . }}{{ range .Misconfigurations -}}
  FAIL - {{ .ID }} - {{ .CauseMetadata.Resource }}: {{ .Message }}
  {{ end }}{{ end -}}
misconfiguration:
  scanners: [terraformplan-json]
rego:
  skip-check-update: true
scan:
  skip-version-check: true
  disable-telemetry: true
