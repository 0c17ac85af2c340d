import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import { whenRefused } from '../common/failures.js';
import { concernsOf, hookFactsOf, whenHidden } from '../common/inspecting.js';
import { splitRepo } from '../common/names.js';
import { identityReply, withId } from '../common/replies.js';
import type { ForgeInspector, Hook, Needs } from '../inspector.js';
import { GiteaClient, listOf, pathOf, repoPath } from './client.js';
import { matchesPattern } from './context-pattern.js';
import { branchReply } from './replies.js';

const EVENTS = [
  'push',
  'delete',
  'pull_request',
  'pull_request_sync',
  'pull_request_comment',
  'pull_request_label',
  'pull_request_review',
];

/** Gitea reserves this name, so no user, organisation or repository has it. */
const NOBODY = '-';

const repoReply = z.object({
  default_branch: z.string(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  permissions: z.object({ push: z.boolean() }),
});

const hookReply = z
  .object({
    type: z.string(),
    active: z.boolean(),
    events: listOf(z.string()),
    branch_filter: z.string().default(''),
    config: z.object({ url: z.string(), content_type: z.string() }),
  })
  .transform(({ type, active, events, branch_filter, config }): Hook => ({
    url: config.url,
    isActive: active,
    missingEvents: EVENTS.filter((event) => !events.includes(event)),
    branchFilter: ['', '*', '**'].includes(branch_filter) ? null : branch_filter,
    verifiesTls: true,
    hasUsableFormat: ['gitea', 'forgejo'].includes(type) && config.content_type === 'json',
    deliveries: null,
  }));

const guardedBranchReply = branchReply.extend({
  protected: z.boolean(),
  user_can_push: z.boolean(),
  user_can_merge: z.boolean(),
  effective_branch_protection_name: z.string(),
});

const ruleReply = z.object({
  enable_push: z.boolean(),
  enable_force_push: z.boolean().default(false),
  unprotected_file_patterns: z.string(),
  block_admin_merge_override: z.boolean().default(false),
});

export class GiteaInspector implements ForgeInspector {
  private readonly client: GiteaClient;

  constructor(settings: ForgeSettings, timeoutMs: number) {
    this.client = new GiteaClient(settings, timeoutMs);
  }

  /**
   * Gitea does not tell a token its scopes. But it checks them before it looks a name up, so a
   * request about nobody gets 403 without the scope and 404 with it.
   */
  async readAccount(needs: Needs) {
    const { client } = this;
    const passes = (request: Promise<unknown>) =>
      request.then(() => true, whenRefused([404], true)).catch(whenRefused([403], false));
    const mayPost = (...path: string[]) =>
      passes(client.post(pathOf('repos', NOBODY, NOBODY, ...path), {}, z.unknown()));
    const user = await client.get('/user', identityReply).catch(whenRefused([403], null));
    return {
      login: user?.login ?? null,
      expiresAt: 'never' as const,
      howToGrant: 'Make a new token with that scope, under Settings, Applications, as the bot.',
      grants: [
        { name: 'write:repository', purpose: 'statuses', held: await mayPost('statuses', '0') },
        {
          name: 'write:issue',
          purpose: 'comments',
          held: await mayPost('issues', '1', 'comments'),
        },
        { name: 'read:user', purpose: 'looking users up', held: user !== null, isOptional: true },
        {
          name: 'read:organization',
          purpose: 'teams, and who can write',
          held: await passes(client.get(pathOf('orgs', NOBODY, 'teams'), z.unknown())),
          isOptional: !needs.teams,
        },
      ],
    };
  }

  async readAccess(repo: string, needs: Needs) {
    const reply = await this.client.get(repoPath(repo), repoReply);
    const issues = { name: 'the Issues unit', purpose: 'drift issues', held: reply.has_issues };
    return {
      defaultBranch: reply.default_branch,
      isArchived: reply.archived,
      howToGrant: "Change that in the repository's settings, or in those of the bot's team.",
      grants: [
        { name: 'write access', purpose: 'statuses', held: reply.permissions.push },
        ...(needs.issues ? [issues] : []),
      ],
    };
  }

  async readHooks(repo: string) {
    const org = pathOf('orgs', splitRepo(repo).owner);
    const list = (path: string) => this.client.getPages(path, listOf(hookReply)).catch(whenHidden);
    // A user's own hooks, which only that user can list, cover their repositories too.
    const isOrg = (await this.client.get(org, withId).catch(whenHidden)) !== null;
    return hookFactsOf({
      'the repository': await list(repoPath(repo, 'hooks')),
      'its owner': isOrg ? await list(`${org}/hooks`) : null,
    });
  }

  async readBranch(repo: string, branch: string, status: string) {
    const seen = await this.client.get(repoPath(repo, 'branches', branch), guardedBranchReply);
    // Only an administrator of the repository is told the rule's name.
    const ruleName = seen.effective_branch_protection_name;
    const rule = ruleName
      ? await this.client
          .get(repoPath(repo, 'branch_protections', ruleName), ruleReply)
          .catch(whenHidden)
      : null;
    const requiredContexts = seen.enable_status_check ? seen.status_check_contexts : [];
    const matching = requiredContexts.filter((pattern) => matchesPattern(pattern, status));
    const ownPrefix = status.slice(0, status.lastIndexOf('/') + 1);
    return {
      isProtected: seen.protected,
      requiresStatus: matching.length > 0,
      requiredContexts,
      howToRequire: `Under Settings, Branches, protect ${branch}, enable the status check and add the pattern ${status}.`,
      concerns: concernsOf({
        'bot-cannot-merge': !seen.user_can_merge,
        'wide-pattern': matching.length > 0 && !matching.some((one) => one.startsWith(ownPrefix)),
        'direct-push':
          seen.user_can_push || rule?.enable_push || Boolean(rule?.unprotected_file_patterns),
        'force-push': rule?.enable_force_push,
        'admins-bypass': rule?.block_admin_merge_override === false,
      }),
      unseen: rule ? [] : ['who else may push', 'whether administrators must follow the rule'],
    };
  }
}
