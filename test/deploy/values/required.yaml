image: { repository: registry.example.com/planlock }
server:
  config: { repo-allowlist: github.com/acme/*, artifact-store: 's3://acme/planlock' }
