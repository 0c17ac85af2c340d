# As repos.yaml, for Trivy. Add --sandbox-mount with the directory that holds `trivy`,
# unless it is under /usr.
repos:
  - id: /.*/
    workflow: scanned
    custom_policy_check: true

policies:
  owners:
    teams: [platform]
  policy_sets:
    - name: trivy
      path: /etc/planlock/policies/trivy
      source: local

workflows:
  scanned:
    policy_check:
      steps:
        - show
        - run: sh "$POLICY_SETS_DIR/trivy/scan.sh"
