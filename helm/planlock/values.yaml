# docs/deploying.md has the set-up, and the Secrets to make first.

image:
  # Required. No image is published: build the Dockerfile, and push it to your registry.
  repository: ''
  # Empty means the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# `bubblewrap` needs user namespaces for pods, which are on by default since Kubernetes 1.33.
# With `none`, a plan can read its worker's token and every credential on that worker.
sandbox: bubblewrap

server:
  # Flags, as in a --config file: `repo-allowlist` (required), `atlantis-url`, `gh-user` and so on.
  # Set `artifact-store` to s3://bucket/prefix, unless you set `artifactClaim`.
  config: {}
  # The text of repos.yaml. It goes into a ConfigMap, so take credentials `from_env` or `from_file`.
  repoConfig: ''
  # A PersistentVolumeClaim that all servers can mount at once, as the store instead of S3.
  artifactClaim: ''
  # Every key becomes a variable. It needs PLANLOCK_DATABASE_URL, PLANLOCK_REDIS_URL,
  # PLANLOCK_PLAN_WORKER_TOKEN, PLANLOCK_APPLY_WORKER_TOKEN and the forge's secrets.
  existingSecret: planlock-server
  # Holds the master keys as `encryption.key`.
  existingKeySecret: planlock-key
  replicas: 2
  # Takes the place of `replicas`.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 4
    # In the form of a HorizontalPodAutoscaler's. Empty means 70% of the requested CPU.
    metrics: []
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  terminationGracePeriodSeconds: 60
  resources:
    requests: { cpu: 250m, memory: 512Mi }
  serviceAccount:
    # An account to use instead of making one.
    existingName: ''
    annotations: {}
    # Planlock does not use the Kubernetes API.
    mountToken: false
  podAnnotations: {}
  podLabels: {}
  # These two are merged over what the chart sets.
  podSecurityContext: {}
  securityContext: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  extraInitContainers: []

planWorker:
  # Flags, as in a --config file, such as `sandbox-mount` and `provider-mirror`.
  # Each run may use `max-run-memory` (8GiB) and `max-run-disk` (32GiB). If the pod has limits, lower
  # these to fit, so that a run which goes too far fails alone. See docs/limits.md.
  config:
    parallel-pool-size: 4
  # Every key becomes a variable: PLANLOCK_WORKER_TOKEN, PLANLOCK_REDIS_URL and read credentials.
  existingSecret: planlock-plan-worker
  # Further egress rules for its NetworkPolicy.
  extraEgress: []
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    metrics: []
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  terminationGracePeriodSeconds: 60
  resources:
    requests: { cpu: '1', memory: 3Gi }
  serviceAccount:
    existingName: ''
    annotations: {}
    mountToken: false
  podAnnotations: {}
  podLabels: {}
  podSecurityContext: {}
  securityContext: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  extraInitContainers: []

applyWorker:
  config:
    parallel-pool-size: 4
  # As for plan workers, with the other token and the write credentials.
  existingSecret: planlock-apply-worker
  extraEgress: []
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 4
    metrics: []
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  # An apply that is still running after this is killed, and its outcome is unknown.
  terminationGracePeriodSeconds: 7200
  # So is one that meets a memory limit.
  resources:
    requests: { cpu: 500m, memory: 3Gi }
  serviceAccount:
    existingName: ''
    annotations: {}
    mountToken: false
  # A node autoscaler may not wait for the whole grace period.
  podAnnotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
    karpenter.sh/do-not-disrupt: 'true'
  podLabels: {}
  podSecurityContext: {}
  securityContext: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  extraInitContainers: []

service:
  port: 4141
  annotations: {}

# Serves the host and path of server.config.atlantis-url, without /internal and /metrics.
ingress:
  enabled: false
  className: ''
  annotations: {}
  # A Secret with the host's certificate.
  tlsSecret: ''

networkPolicy:
  enabled: true
  # Who may reach the servers besides the workers, as NetworkPolicy peers. Empty means anyone.
  serverClients: []
  # Workers may reach this port on any pod, for a Redis inside the cluster.
  redisPort: 6379
  # What workers may not reach besides cloud metadata, such as PostgreSQL's subnet.
  blockedCidrs: []

# Needs the Prometheus Operator, and PLANLOCK_METRICS_SECRET in server.existingSecret.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Further manifests to install with the release, as they are.
extraObjects: []
