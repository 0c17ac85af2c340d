{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $components := include "planlock.components" . | fromJson }}
{{- $workers := list $components.planWorker $components.applyWorker }}
{{- /* Link-local addresses, and the others of Azure, Alibaba, AWS, Google, Oracle, Scaleway and Akamai. */}}
{{- $metadata := list
  "169.254.0.0/16" "168.63.129.16/32" "100.100.100.200/32" "192.0.0.192/32"
  "fe80::/10" "fd00:ec2::/32" "fd20:ce::254/128" "fd00:c1::a9fe:a9fe/128"
  "fd00:42::42/128" "fd00:a9fe:a9fe::1/128" }}
{{- $blocked := concat $metadata ($policy.blockedCidrs | default list) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "planlock.metadata" $components.server | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- toYaml $components.server.selector | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 4141 }]
      {{- with $policy.serverClients }}
      from:
        {{- toYaml . | nindent 8 }}
        {{- range $workers }}
        - podSelector:
            matchLabels: {{- toYaml .selector | nindent 14 }}
        {{- end }}
      {{- end }}
{{- range $workers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "planlock.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    # Anywhere, as some clusters resolve names at a link-local address.
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: 4141 }]
      to:
        - podSelector:
            matchLabels: {{- toYaml $components.server.selector | nindent 14 }}
    - ports: [{ port: {{ int $policy.redisPort }} }]
      to: [{ namespaceSelector: {} }]
    - to:
        {{- range $everywhere := list "0.0.0.0/0" "::/0" }}
        - ipBlock:
            cidr: {{ quote $everywhere }}
            except:
              {{- range $blocked }}
              {{- if eq (contains ":" .) (contains ":" $everywhere) }}
              - {{ quote . }}
              {{- end }}
              {{- end }}
        {{- end }}
    {{- with .values.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
