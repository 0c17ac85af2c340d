# On EKS, with one IAM role for each component. Each role's trust policy must name exactly its own
# service account, such as system:serviceaccount:planlock:planlock-apply-worker.
image:
  repository: registry.example.com/planlock

server:
  config:
    repo-allowlist: github.com/acme/*
    atlantis-url: https://planlock.example.com
    gh-user: acme-bot
    artifact-store: s3://acme-planlock/prod
  serviceAccount:
    annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/planlock-store
  extraEnv:
    - { name: AWS_REGION, value: eu-west-1 }
  # EKS sets both variables on each worker, for that worker's role.
  repoConfig: |
    repos:
      - id: /.*/
        rules:
          - dir: '**'
            credentials:
              plan: &role-of-the-worker
                env:
                  AWS_REGION: eu-west-1
                  AWS_ROLE_ARN: { from_env: AWS_ROLE_ARN }
                  AWS_WEB_IDENTITY_TOKEN_FILE: { from_env: AWS_WEB_IDENTITY_TOKEN_FILE }
              apply: *role-of-the-worker

planWorker:
  serviceAccount:
    annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/planlock-read
  config:
    # The directory, as the kubelet replaces the token in it.
    sandbox-mount: [/var/run/secrets/eks.amazonaws.com/serviceaccount]

applyWorker:
  serviceAccount:
    annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/planlock-write
  config:
    sandbox-mount: [/var/run/secrets/eks.amazonaws.com/serviceaccount]
