import { z } from 'zod';

export interface RequiredCheck {
  context: string;
  /** Null if any source will do. */
  appId: number | null;
}

/** What one branch protection rule, or one rule of a ruleset, asks of a pull. */
export interface MergeRule {
  checks?: RequiredCheck[];
  workflows?: { path: string; repositoryId: number }[];
  reviews?: { count: number; byCodeOwners: boolean; ofLastPush: boolean; byTeams: boolean };
  upToDate?: boolean;
  resolvedThreads?: boolean;
  signatures?: boolean;
  /** Requirements of which we cannot tell whether they are met. */
  unjudged?: string[];
}

/** These act on pushes, or on how a pull is merged, and hold no pull back. */
const NO_OBSTACLE = new Set([
  'branch_name_pattern',
  'copilot_code_review',
  'creation',
  'deletion',
  'file_extension_restriction',
  'file_path_restriction',
  'max_file_path_length',
  'max_file_size',
  'merge_queue',
  'non_fast_forward',
  'required_linear_history',
  'tag_name_pattern',
]);

const appId = z
  .number()
  .nullish()
  .transform((id) => (id && id > 0 ? id : null));

const checksRule = z
  .object({
    strict_required_status_checks_policy: z.boolean(),
    required_status_checks: z.array(z.object({ context: z.string(), integration_id: appId })),
  })
  .transform((rule): MergeRule => ({
    upToDate: rule.strict_required_status_checks_policy,
    checks: rule.required_status_checks.map((check) => ({
      context: check.context,
      appId: check.integration_id,
    })),
  }));

const workflowsRule = z
  .object({ workflows: z.array(z.object({ path: z.string(), repository_id: z.number() })) })
  .transform(({ workflows }): MergeRule => ({
    workflows: workflows.map(({ path, repository_id }) => ({ path, repositoryId: repository_id })),
  }));

const reviewsRule = z
  .object({
    required_approving_review_count: z.number(),
    require_code_owner_review: z.boolean(),
    require_last_push_approval: z.boolean(),
    required_review_thread_resolution: z.boolean(),
    required_reviewers: z.array(z.object({ minimum_approvals: z.number() })).default([]),
  })
  .transform((rule): MergeRule => ({
    resolvedThreads: rule.required_review_thread_resolution,
    reviews: {
      count: rule.required_approving_review_count,
      byCodeOwners: rule.require_code_owner_review,
      ofLastPush: rule.require_last_push_approval,
      byTeams: rule.required_reviewers.some((team) => team.minimum_approvals > 0),
    },
  }));

const PARAMETERS = new Map<string, z.ZodType<MergeRule>>([
  ['required_status_checks', checksRule],
  ['workflows', workflowsRule],
  ['pull_request', reviewsRule],
]);

/** A rule of a type or shape that is new to us stays in the way. */
export const rulesetRule = z
  .object({ type: z.string(), parameters: z.unknown().optional() })
  .transform(({ type, parameters }): MergeRule => {
    if (NO_OBSTACLE.has(type)) return {};
    if (type === 'required_signatures') return { signatures: true };
    return PARAMETERS.get(type)?.safeParse(parameters).data ?? { unjudged: [type] };
  });

const protectedChecks = z.object({
  enforcement_level: z.string().optional(),
  contexts: z.array(z.string()),
  checks: z.array(z.object({ context: z.string(), app_id: appId })).default([]),
});

/** Every reader of a branch sees this much of its protection. */
export const branchProtection = z
  .object({
    protection: z
      .object({
        enabled: z.boolean().optional(),
        required_status_checks: protectedChecks.optional(),
      })
      .optional(),
  })
  .transform(({ protection }) => {
    const required = protection?.required_status_checks;
    const checks = required?.contexts.map((context) => ({
      context,
      appId: required.checks.find((check) => check.context === context)?.app_id ?? null,
    }));
    const rule: MergeRule = checks && required?.enforcement_level !== 'off' ? { checks } : {};
    return { isProtected: protection?.enabled === true, rule };
  });

/** GraphQL's `RefUpdateRule`, or the fuller `BranchProtectionRule` that administrators see. */
export const protectionRule = z
  .object({
    requiredApprovingReviewCount: z.number().nullable(),
    requiresCodeOwnerReviews: z.boolean(),
    requiresConversationResolution: z.boolean(),
    requiresSignatures: z.boolean(),
    requireLastPushApproval: z.boolean().default(false),
    requiresStatusChecks: z.boolean().default(false),
    requiresStrictStatusChecks: z.boolean().default(false),
    requiresDeployments: z.boolean().default(false),
    lockBranch: z.boolean().default(false),
  })
  .transform((rule): MergeRule => ({
    reviews: {
      count: rule.requiredApprovingReviewCount ?? 0,
      byCodeOwners: rule.requiresCodeOwnerReviews,
      ofLastPush: rule.requireLastPushApproval,
      byTeams: false,
    },
    resolvedThreads: rule.requiresConversationResolution,
    signatures: rule.requiresSignatures,
    upToDate: rule.requiresStatusChecks && rule.requiresStrictStatusChecks,
    unjudged: [
      ...(rule.requiresDeployments ? ['required_deployments'] : []),
      ...(rule.lockBranch ? ['lock_branch'] : []),
    ],
  }));
