const WORKFLOW = '.github/workflows/scan.yml';

export const SCAN_FILE = { path: WORKFLOW, repositoryName: 'acme/workflows' };

/** One rule of each kind that Planlock judges, and one that holds no pull back. */
export const STRICT_RULES = [
  { type: 'deletion' },
  { type: 'required_signatures' },
  { type: 'workflows', parameters: { workflows: [{ path: WORKFLOW, repository_id: 99 }] } },
  {
    type: 'required_status_checks',
    parameters: {
      strict_required_status_checks_policy: true,
      required_status_checks: [{ context: 'atlantis/apply' }, { context: 'build' }],
    },
  },
  {
    type: 'pull_request',
    parameters: {
      dismiss_stale_reviews_on_push: false,
      require_code_owner_review: false,
      require_last_push_approval: false,
      required_approving_review_count: 1,
      required_review_thread_resolution: true,
    },
  },
];
