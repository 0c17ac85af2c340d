import { unimplementedTable } from '../unimplemented.js';

export const UNIMPLEMENTED_FLAGS = unimplementedTable([
  [
    'gh-app-id gh-app-key gh-app-key-file gh-app-slug gh-app-installation-id gh-org',
    { remedy: 'Use `--gh-user` and `--gh-token`.' },
  ],
  [
    `gitlab-hostname gitlab-user gitlab-token gitlab-webhook-secret gitlab-group-allowlist
     bitbucket-user bitbucket-api-user bitbucket-token bitbucket-webhook-secret bitbucket-base-url
     azuredevops-user azuredevops-token azuredevops-webhook-user azuredevops-webhook-password
     azuredevops-hostname`,
    { remedy: 'Planlock works with GitHub, Gitea and Forgejo.' },
  ],
  ['ssl-cert-file ssl-key-file', { remedy: 'End TLS at a reverse proxy.' }],
  ['default-tf-version tf-download-url', { remedy: 'Put the version that you want on PATH.' }],
  ['tf-distribution', { remedy: 'Use `--default-tf-distribution`.' }],
  ['tfe-token tfe-hostname', { remedy: 'Set `TF_TOKEN_<host>` in a credentials rule.' }],
  [
    `gh-team-allowlist autoplan-file-list autoplan-modules-from-projects blocked-extra-args
     automerge-method disable-autoplan-label disable-automerge-label
     disable-unlock-label emoji-reaction ignore-vcs-status-names slack-token webhook-http-headers
     webhooks var-file-allowlist stats-namespace markdown-template-overrides-dir
     language-config-file`,
    {},
  ],
  [
    `automerge disable-apply-all disable-repo-locking enable-regexp-cmd
     gh-allow-mergeable-bypass-apply fail-on-pre-workflow-hook-error hide-prev-plan-comments
     silence-no-projects silence-vcs-status-no-plans silence-vcs-status-no-projects write-git-creds
     discard-approval-on-plan restrict-file-list include-git-untracked-files
     pending-apply-status hide-unchanged-plan-comments disable-markdown-folding
     disable-global-apply-lock silence-allowlist-errors silence-fork-pr-errors
     tfe-local-execution-mode enable-drift-detection enable-drift-remediation tf-download
     enable-external-stores enable-profiling-api gitlab-status-retry-enabled websocket-check-origin`,
    { harmless: ['false'] },
  ],
  ['parallel-plan parallel-apply', { harmless: ['true'], remedy: 'Use `--parallel-pool-size`.' }],
  ['autodiscover-mode', { harmless: ['auto'], remedy: 'Set it in `atlantis.yaml`.' }],
  ['language', { harmless: ['en'] }],
  ['checkout-depth skip-clone-no-changes', { meaningless: 'each repository has one mirror' }],
  ['max-comments-per-command', { meaningless: 'a command gets one comment' }],
  ['enable-diff-markdown-format', { meaningless: 'plans are always shown as a diff' }],
  ['gitea-page-size', { meaningless: 'every page is read' }],
  ['use-tf-plugin-cache', { meaningless: 'runs share no writable cache' }],
  ['share-plan-dir', { meaningless: 'plans are sealed in the data dir' }],
  [
    `locking-db-type redis-host redis-port redis-db redis-username redis-password
     redis-cluster-addresses redis-tls-enabled redis-insecure-skip-verify`,
    { meaningless: "locks are kept in Planlock's database, and its queue is at `--redis-url`" },
  ],
]);
