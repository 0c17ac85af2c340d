# Copy this directory to /etc/planlock/policies, and start the server with
#   --enable-policy-checks --repo-config /etc/planlock/policies/repos.yaml
repos:
  - id: /.*/
    workflow: checked

policies:
  owners:
    teams: [platform]
  policy_sets:
    - name: house-rules
      path: /etc/planlock/policies/conftest
      source: local
      prevent_self_approve: true
      # An approval lasts over pushes, until a failure appears that no owner has seen.
      sticky_policy_approvals: true
      policy_item_regex: '(?m)^FAIL.*'

workflows:
  checked:
    plan:
      steps: [fmt, init, validate, plan]
