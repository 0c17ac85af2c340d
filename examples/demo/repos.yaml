# The server's side of the configuration. A pull request cannot change it.
repos:
  - id: 127.0.0.1/acme/infra
    # Planlock keeps the state of projects that declare no backend.
    managed_state: true
    rules:
      - dir: '**'
        approvals: { count: 1 }
      - dir: alerts
        drift: { schedule: '15 3 * * *' }
