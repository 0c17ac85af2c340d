# Run scripts/compose-setup.sh first. See docs/deploying.md.
name: planlock

x-planlock: &planlock
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?run scripts/compose-setup.sh}@redis:6379

x-healthcheck: &healthcheck
  interval: 10s
  timeout: 10s
  start_period: 2m

x-probe: &probe 'fetch(process.argv[1]).then((reply) => process.exit(reply.ok ? 0 : 1))'

x-worker: &worker
  <<: *planlock
  # bubblewrap makes namespaces and mounts a new /proc, which Docker's defaults forbid.
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
  healthcheck:
    <<: *healthcheck
    test: [CMD, node, -e, *probe, 'http://127.0.0.1:4142/readyz']
  # So they also stop before the server, to which an apply saves its result.
  depends_on:
    server: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker-environment: &worker-environment
  PLANLOCK_SERVER_URL: http://server:4141
  PLANLOCK_REDIS_URL: *redis-url
  PLANLOCK_HOST: 127.0.0.1
  PLANLOCK_HEALTH_PORT: '4142'

services:
  server:
    <<: *planlock
    command: [server, --embedded-workers=false]
    env_file: [.compose/server.env]
    environment:
      PLANLOCK_PORT: '4141'
      PLANLOCK_DATABASE_URL: postgres://planlock:${POSTGRES_PASSWORD:?run scripts/compose-setup.sh}@postgres:5432/planlock
      PLANLOCK_REDIS_URL: *redis-url
      PLANLOCK_PLAN_WORKER_TOKEN: ${PLAN_WORKER_TOKEN:?run scripts/compose-setup.sh}
      PLANLOCK_APPLY_WORKER_TOKEN: ${APPLY_WORKER_TOKEN:?run scripts/compose-setup.sh}
      PLANLOCK_ENCRYPTION_KEY_FILE: /run/secrets/encryption-key
      PLANLOCK_REPO_CONFIG: /etc/planlock/repos.yaml
    secrets: [encryption-key]
    volumes:
      - ./.compose/config:/etc/planlock:ro
      - server:/var/lib/planlock
    # Plain HTTP, for a proxy with TLS on the host.
    ports: ['${LISTEN:-127.0.0.1:4141}:4141']
    networks: [database, plan, apply]
    stop_grace_period: 1m
    healthcheck:
      <<: *healthcheck
      test: [CMD, node, -e, *probe, 'http://127.0.0.1:4141/readyz']
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  plan-worker:
    <<: *worker
    command: [worker, --role=plan]
    env_file: [.compose/plan.env]
    environment:
      <<: *worker-environment
      PLANLOCK_WORKER_TOKEN: ${PLAN_WORKER_TOKEN:?run scripts/compose-setup.sh}
    volumes: ['plan-worker:/var/lib/planlock']
    networks: [plan]
    stop_grace_period: 1m

  apply-worker:
    <<: *worker
    command: [worker, --role=apply]
    env_file: [.compose/apply.env]
    environment:
      <<: *worker-environment
      PLANLOCK_WORKER_TOKEN: ${APPLY_WORKER_TOKEN:?run scripts/compose-setup.sh}
    volumes: ['apply-worker:/var/lib/planlock']
    networks: [apply]
    # An apply that is still running then is killed, and its outcome is unknown.
    stop_grace_period: ${APPLY_GRACE_PERIOD:-2h}

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: planlock
      POSTGRES_DB: planlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run scripts/compose-setup.sh}
    volumes: ['postgres:/var/lib/postgresql']
    networks: [database]
    stop_grace_period: 1m
    healthcheck:
      <<: *healthcheck
      # Over TCP, as the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=planlock]

  # It keeps nothing: the server offers queued runs again.
  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?run scripts/compose-setup.sh}
      - --save
      - ''
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run scripts/compose-setup.sh}
    networks: [plan, apply]
    healthcheck:
      <<: *healthcheck
      test: [CMD, redis-cli, -e, -p, '6379', ping]

networks:
  database: { internal: true }
  plan:
  apply:

volumes:
  server:
  plan-worker:
  apply-worker:
  postgres:

secrets:
  encryption-key: { file: .compose/encryption.key }
