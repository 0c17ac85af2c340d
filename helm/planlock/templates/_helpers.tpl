{{- define "planlock.name" -}}
{{- $name := contains "planlock" .Release.Name | ternary .Release.Name (printf "%s-planlock" .Release.Name) -}}
{{- $name | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{/* The three components as JSON, each with its values, names and labels. */}}
{{- define "planlock.components" -}}
{{- $components := dict -}}
{{- range $key, $role := dict "server" "" "planWorker" "plan" "applyWorker" "apply" -}}
  {{- $values := get $.Values $key -}}
  {{- $name := printf "%s-%s" (include "planlock.name" $) (kebabcase $key) -}}
  {{- $selector := dict
    "app.kubernetes.io/name" "planlock"
    "app.kubernetes.io/instance" $.Release.Name
    "app.kubernetes.io/component" (kebabcase $key) -}}
  {{- $labels := merge (dict
    "app.kubernetes.io/managed-by" $.Release.Service
    "helm.sh/chart" (printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_")) $selector -}}
  {{- $_ := set $components $key (dict
    "role" $role "values" $values "name" $name "selector" $selector "labels" $labels
    "account" ($values.serviceAccount.existingName | default $name)) -}}
{{- end -}}
{{- toJson $components -}}
{{- end }}

{{/* Takes a component. */}}
{{- define "planlock.metadata" -}}
name: {{ .name }}
labels: {{- toYaml .labels | nindent 2 }}
{{- end }}

{{/* Takes a component, and gives the files of its /etc/planlock. */}}
{{- define "planlock.files" -}}
flags.yaml: {{ toYaml (.values.config | default dict) | quote }}
{{- with .values.repoConfig }}
repos.yaml: {{ quote . }}
{{- end }}
{{- end }}
