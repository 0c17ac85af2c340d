{{- /* What values.schema.json cannot refuse, or not with a remedy. It renders nothing. */ -}}
{{- $server := .Values.server }}
{{- $config := $server.config | default dict }}
{{- $_ := required "Set image.repository. No image is published: build the Dockerfile and push it to your registry." .Values.image.repository }}
{{- $_ := required "Set server.config.repo-allowlist, such as github.com/acme/*." (get $config "repo-allowlist") }}

{{- $store := get $config "artifact-store" | toString }}
{{- if and $store $server.artifactClaim }}
  {{- fail "Set only one of server.config.artifact-store and server.artifactClaim." }}
{{- else if not (or (hasPrefix "s3://" $store) $server.artifactClaim) }}
  {{- $_ := required "Set server.config.artifact-store to s3://bucket/prefix, or set server.artifactClaim. A pod's own disk would lose plans and state." "" }}
{{- end }}

{{- $setByChart := list "config" "data-dir" "embedded-workers" "encryption-key-file" "health-port" "host" "port" "repo-config" "repo-config-json" "role" "sandbox" "server-url" }}
{{- $secretOwners := dict $server.existingKeySecret "server.existingKeySecret" }}
{{- $accountOwners := dict }}
{{- range $key, $component := include "planlock.components" . | fromJson }}
  {{- range $flag, $_ := .values.config }}
    {{- if regexMatch "-(token|secret|password|app-key)$|^(database|redis)-url$" $flag }}
      {{- fail (printf "%s.config.%s would be in a ConfigMap. Put it in %s.existingSecret as PLANLOCK_%s." $key $flag $key (upper $flag | replace "-" "_")) }}
    {{- else if has $flag $setByChart }}
      {{- fail (printf "%s.config.%s is set by the chart. Remove it, and see values.yaml for what can be chosen." $key $flag) }}
    {{- end }}
  {{- end }}

  {{- with get $secretOwners .values.existingSecret }}
    {{- fail (printf "%s.existingSecret is the same as %s. Give each its own, so that no role holds another's secrets." $key .) }}
  {{- end }}
  {{- $_ := set $secretOwners .values.existingSecret (printf "%s.existingSecret" $key) }}

  {{- with get $accountOwners .account }}
    {{- fail (printf "%s and %s have the same service account. Give each its own, so that no role has another's identity." $key .) }}
  {{- end }}
  {{- $_ := set $accountOwners .account $key }}

  {{- if and .values.serviceAccount.existingName .values.serviceAccount.annotations }}
    {{- fail (printf "%s.serviceAccount.annotations has no effect with existingName. Annotate that account yourself." $key) }}
  {{- end }}
{{- end }}
