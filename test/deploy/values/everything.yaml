image: { repository: registry.example.com/planlock, tag: '1', pullSecrets: [registry] }
server:
  config:
    repo-allowlist: [github.com/acme/*]
    atlantis-url: https://tools.example.com:8443/planlock/
  repoConfig: "repos:\n  - id: /.*/\n"
  artifactClaim: artifacts
  autoscaling: { enabled: true }
  disruptionBudget: { maxUnavailable: 50% }
  serviceAccount: { existingName: default, mountToken: true }
  podLabels: { team: platform }
  podAnnotations: { example.com/note: 'yes' }
  nodeSelector: { pool: tools }
  tolerations: [{ key: tools, operator: Exists }]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - { weight: 1, preference: { matchExpressions: [{ key: fast, operator: Exists }] } }
  priorityClassName: planlock
planWorker:
  autoscaling:
    enabled: true
    metrics:
      - type: External
        external: { metric: { name: queued }, target: { type: AverageValue, averageValue: '4' } }
  serviceAccount: { annotations: { example.com/role: read } }
  extraEnvFrom: [{ secretRef: { name: read-credentials } }]
  extraInitContainers: [{ name: providers, image: registry.example.com/providers }]
  securityContext: { readOnlyRootFilesystem: false }
applyWorker:
  autoscaling: { enabled: true }
  podSecurityContext: { runAsUser: 20000 }
  extraEnv: [{ name: WRITE_KEY, valueFrom: { secretKeyRef: { name: write-key, key: key } } }]
  extraVolumes: [{ name: write, secret: { secretName: write-file } }]
  extraVolumeMounts: [{ name: write, mountPath: /run/secrets/write }]
  extraEgress: [{ to: [{ ipBlock: { cidr: 10.9.1.0/24 } }], ports: [{ port: 443 }] }]
service: { port: 80, annotations: { example.com/note: 'yes' } }
ingress:
  enabled: true
  className: public
  annotations: { example.com/note: 'yes' }
  tlsSecret: certificate
networkPolicy:
  serverClients: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
  blockedCidrs: [10.9.0.0/16, 'fd12::/64']
serviceMonitor: { enabled: true, labels: { release: prometheus } }
extraObjects:
  - {
      apiVersion: scheduling.k8s.io/v1,
      kind: PriorityClass,
      metadata: { name: planlock },
      value: 1,
    }
