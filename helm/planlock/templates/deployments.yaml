{{- $components := include "planlock.components" . | fromJson }}
{{- range $components }}
{{- $values := .values }}
{{- $isServer := not .role }}

{{- $podSecurity := dict
  "runAsNonRoot" true "runAsUser" 10001 "runAsGroup" 10001
  "fsGroup" 10001 "fsGroupChangePolicy" "OnRootMismatch"
  "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- $security := dict
  "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true
  "capabilities" (dict "drop" (list "ALL")) }}
{{- /* bubblewrap makes namespaces and mounts a new /proc, which the runtime's defaults forbid. */}}
{{- $runsBubblewrap := and .role (eq $.Values.sandbox "bubblewrap") }}
{{- if $runsBubblewrap }}
  {{- $_ := set $security "procMount" "Unmasked" }}
  {{- $_ := set $security "seccompProfile" (dict "type" "Unconfined") }}
  {{- $_ := set $security "appArmorProfile" (dict "type" "Unconfined") }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "planlock.metadata" . | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) .selector ($values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include "planlock.files" . | sha256sum | quote }}
        {{- with $values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ quote .account }}
      automountServiceAccountToken: {{ $values.serviceAccount.mountToken | default false }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ int $values.terminationGracePeriodSeconds }}
      {{- if $runsBubblewrap }}
      # Kubernetes unmasks /proc only in a user namespace.
      hostUsers: false
      {{- end }}
      securityContext: {{- mergeOverwrite $podSecurity ($values.podSecurityContext | default dict) | toYaml | nindent 8 }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- toYaml .selector | nindent 14 }}
      {{- with $values.extraInitContainers }}
      initContainers: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: planlock
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          # No `command`, which would replace the image's init.
          args:
            {{- if $isServer }}
            - server
            - --port=4141
            - --embedded-workers=false
            - --encryption-key-file=/run/secrets/planlock/encryption.key
            {{- if $values.repoConfig }}
            - --repo-config=/etc/planlock/repos.yaml
            {{- end }}
            {{- if $values.artifactClaim }}
            - --artifact-store=/var/lib/artifacts
            {{- end }}
            {{- else }}
            - worker
            - --role={{ .role }}
            - --health-port=4142
            - --server-url=http://{{ $components.server.name }}:{{ int $.Values.service.port }}
            {{- end }}
            - --sandbox={{ $.Values.sandbox }}
            - --config=/etc/planlock/flags.yaml
          envFrom:
            - secretRef: { name: {{ quote $values.existingSecret }} }
            {{- with $values.extraEnvFrom }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- if or $isServer $values.extraEnv }}
          env:
            {{- if $isServer }}
            # Named, so that a pod without it does not start. It would use SQLite on its own disk.
            - name: PLANLOCK_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: {{ quote $values.existingSecret }}, key: PLANLOCK_DATABASE_URL }
            {{- end }}
            {{- with $values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - { name: http, containerPort: {{ $isServer | ternary 4141 4142 }} }
          startupProbe:
            httpGet: { port: http, path: /healthz }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: { port: http, path: /healthz }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            # Without Redis or the store, a server must still take webhooks and results.
            httpGet: { port: http, path: {{ $isServer | ternary "/readyz?exclude=queue,store" "/readyz" | quote }} }
            timeoutSeconds: 10
          {{- if $isServer }}
          # Time for the Service and the ingress to stop sending here.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
          securityContext: {{- mergeOverwrite $security ($values.securityContext | default dict) | toYaml | nindent 12 }}
          resources: {{- toYaml ($values.resources | default dict) | nindent 12 }}
          volumeMounts:
            - { name: config, mountPath: /etc/planlock, readOnly: true }
            - { name: data, mountPath: /var/lib/planlock }
            - { name: tmp, mountPath: /tmp }
            {{- if $isServer }}
            - { name: key, mountPath: /run/secrets/planlock, readOnly: true }
            {{- end }}
            {{- if $values.artifactClaim }}
            - { name: artifacts, mountPath: /var/lib/artifacts }
            {{- end }}
            {{- with $values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: config, configMap: { name: {{ .name }} } }
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- if $isServer }}
        - name: key
          secret:
            secretName: {{ quote $values.existingKeySecret }}
            items: [{ key: encryption.key, path: encryption.key }]
        {{- end }}
        {{- with $values.artifactClaim }}
        - { name: artifacts, persistentVolumeClaim: { claimName: {{ quote . }} } }
        {{- end }}
        {{- with $values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
