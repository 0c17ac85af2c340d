version: 3
projects:
  - name: network
    dir: network
  - name: data
    dir: data
  - name: app
    dir: app
    autoplan:
      when_modified: ['*.tf', '*.tfvars', settings.json]
  - name: alerts
    dir: alerts
