import { unimplementedTable } from '../unimplemented.js';

export const UNIMPLEMENTED_FLAGS = unimplementedTable([
  ['gh-org', { meaningless: 'an App is registered with `planlock github-app --gh-org`' }],
  [
    `bitbucket-user bitbucket-api-user bitbucket-token bitbucket-webhook-secret bitbucket-base-url
     azuredevops-user azuredevops-token azuredevops-webhook-user azuredevops-webhook-password
     azuredevops-hostname`,
    { remedy: 'Planlock works with GitHub, GitLab, Gitea and Forgejo.' },
  ],
  ['websocket-check-origin', { meaningless: 'there is no WebSocket' }],
  ['markdown-template-overrides-dir', { meaningless: 'comments have no templates' }],
  ['language language-config-file', { meaningless: 'comments are in English' }],
  ['tfe-local-execution-mode', { meaningless: 'the engine always runs on a worker' }],
  ['disable-markdown-folding', { meaningless: 'long output is always folded' }],
  ['silence-allowlist-errors', { meaningless: 'other repositories never get a comment' }],
  ['pending-apply-status', { meaningless: 'the apply status is always pending until applied' }],
  ['discard-approval-on-plan', { meaningless: 'an approval never reaches a plan that differs' }],
  [
    'gh-allow-mergeable-bypass-apply',
    { meaningless: '`mergeable` never waits for the apply status' },
  ],
  ['enable-drift-detection enable-drift-remediation enable-profiling-api', { harmless: ['false'] }],
  ['parallel-apply', { meaningless: 'the applies of one command run in turn' }],
  ['enable-external-stores', { meaningless: 'plans are sealed and kept in `--artifact-store`' }],
  ['checkout-depth skip-clone-no-changes', { meaningless: 'each repository has one mirror' }],
  ['max-comments-per-command', { meaningless: 'a command gets one comment' }],
  ['enable-diff-markdown-format', { meaningless: 'plans are always shown as a diff' }],
  [
    'gitlab-status-retry-enabled',
    { meaningless: 'a status is always sent again until it is taken' },
  ],
  ['gitea-page-size', { meaningless: 'every page is read' }],
  ['share-plan-dir', { meaningless: 'plans are sealed in the data dir' }],
  [
    `locking-db-type redis-host redis-port redis-db redis-username redis-password
     redis-cluster-addresses redis-tls-enabled redis-insecure-skip-verify`,
    { meaningless: "locks are kept in Planlock's database, and its queue is at `--redis-url`" },
  ],
]);
