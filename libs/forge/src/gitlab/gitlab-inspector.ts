import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import { whenRefused } from '../common/failures.js';
import { concernsOf, hookFactsOf, whenHidden } from '../common/inspecting.js';
import { checkName } from '../common/names.js';
import type { AccountFacts, ForgeInspector, Hook, Needs } from '../inspector.js';
import { memberAccess } from './access.js';
import { ALL_PAGES, GitlabClient } from './client.js';
import { checkProject } from './names.js';
import { getOwnUser, getProject } from './reads.js';

const MAINTAINER = 40;
const EVENTS = ['push_events', 'note_events', 'merge_requests_events', 'pipeline_events'];

const tokenReply = z.object({ scopes: z.array(z.string()), expires_at: z.iso.date().nullish() });

const role = z.object({ access_level: z.number() }).nullish();
const settingsReply = z.object({
  archived: z.boolean(),
  issues_enabled: z.boolean(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullable(),
  allow_merge_on_skipped_pipeline: z.boolean().nullish(),
  permissions: z.object({ project_access: role, group_access: role }).optional(),
});

const hooksReply = z.array(
  z
    .looseObject({
      url: z.string(),
      alert_status: z.string().default('executable'),
      push_events_branch_filter: z.string().nullish(),
      branch_filter_strategy: z.string().optional(),
      enable_ssl_verification: z.boolean(),
      custom_webhook_template: z.string().nullish(),
    })
    .transform((hook): Hook => ({
      url: hook.url,
      isActive: hook.alert_status === 'executable',
      missingEvents: EVENTS.filter((event) => hook[event] !== true),
      branchFilter:
        (hook.branch_filter_strategy !== 'all_branches' &&
          hook.push_events_branch_filter?.replace(/^\*$/, '')) ||
        null,
      verifiesTls: hook.enable_ssl_verification,
      hasUsableFormat: !hook.custom_webhook_template,
      deliveries: null,
    })),
);

const branchReply = z.object({
  protected: z.boolean(),
  can_push: z.boolean(),
  developers_can_push: z.boolean(),
  developers_can_merge: z.boolean(),
});

/** An entry for a user, a group or a deploy key has no level of its own to go by. */
const allowed = z.array(
  z.object({
    access_level: z.number().nullable(),
    user_id: z.number().nullish(),
    group_id: z.number().nullish(),
  }),
);
const ruleReply = z.object({
  allow_force_push: z.boolean(),
  push_access_levels: allowed,
  merge_access_levels: allowed,
});

export class GitlabInspector implements ForgeInspector {
  private readonly client: GitlabClient;

  constructor(settings: ForgeSettings, timeoutMs: number) {
    this.client = new GitlabClient(settings, timeoutMs);
  }

  async readAccount(): Promise<AccountFacts> {
    // An OAuth token, and any token on an old GitLab, cannot ask about itself.
    const token = await this.client
      .call('the token', tokenReply, (api) => api.tokens.show())
      .catch(whenRefused([400, 403, 404], null));
    const user = await getOwnUser(this.client).catch(whenRefused([403], null));
    const expiry = token?.expires_at ? Date.parse(token.expires_at) : 'never';
    return {
      login: user?.username ?? null,
      expiresAt: token ? expiry : 'unknown',
      grants: [
        { name: 'api', purpose: 'notes and statuses', held: token?.scopes.includes('api') ?? null },
      ],
      howToGrant: 'Make a new access token with that scope.',
    };
  }

  async readAccess(repo: string, needs: Needs) {
    const project = await getProject(this.client, repo);
    const { archived, issues_enabled } = await this.readSettings(repo);
    const access = await memberAccess(this.client, repo, (await getOwnUser(this.client)).id);
    const issues = { name: 'the Issues feature', purpose: 'drift issues', held: issues_enabled };
    return {
      defaultBranch: project.default_branch,
      isArchived: archived,
      grants: [
        { name: 'the Developer role', purpose: 'statuses', held: access === 'write' },
        ...(needs.issues ? [issues] : []),
      ],
      howToGrant: "Change that in the project's members or settings.",
    };
  }

  async readHooks(repo: string) {
    const { client } = this;
    const places: Record<string, Hook[] | null> = {
      'the project': await client
        .call('hooks', hooksReply, (api) => api.projectHooks.all(checkProject(repo), ALL_PAGES))
        .catch(whenHidden),
    };
    const parts = repo.split('/');
    for (let depth = parts.length - 1; depth > 0; depth--) {
      const group = parts.slice(0, depth).join('/');
      places[`the group ${group}`] = await client
        .call('hooks', hooksReply, (api) => api.groupHooks.all(group, ALL_PAGES))
        // A user has no group hooks, and nor has the free tier.
        .catch(whenRefused<Hook[]>([404], []))
        .catch(whenRefused([403], null));
    }
    return hookFactsOf(places);
  }

  async readBranch(repo: string, branch: string) {
    const project = await this.readSettings(repo);
    const seen = await this.client.call('a branch', branchReply, (api) =>
      api.branches.show(repo, checkName(branch)),
    );
    // A branch that a wildcard protects has no rule under its own name.
    const rule = await this.client
      .call('a protected branch', ruleReply, (api) => api.protectedBranches.show(repo, branch))
      .catch(whenHidden);
    const { project_access: own, group_access: inherited } = project.permissions ?? {};
    const level = Math.max(own?.access_level ?? 0, inherited?.access_level ?? 0);
    const mayMerge = rule?.merge_access_levels.some(
      (one) => one.user_id || one.group_id || (one.access_level && one.access_level <= level),
    );
    const requiresStatus = project.only_allow_merge_if_pipeline_succeeds === true;
    return {
      isProtected: seen.protected || requiresStatus,
      requiresStatus,
      requiredContexts: [],
      howToRequire: 'Under Settings, Merge requests, turn on "Pipelines must succeed".',
      concerns: concernsOf({
        'bot-cannot-merge':
          seen.protected && !seen.developers_can_merge && !(mayMerge ?? level >= MAINTAINER),
        'direct-push':
          !seen.protected ||
          seen.can_push ||
          seen.developers_can_push ||
          rule?.push_access_levels.some(({ access_level }) => access_level !== 0),
        'force-push': rule?.allow_force_push,
        'skipped-passes': project.allow_merge_on_skipped_pipeline === true,
      }),
      unseen: seen.protected && !rule ? ['who else may push'] : [],
    };
  }

  private readSettings(repo: string) {
    return this.client.call('a project', settingsReply, (api) =>
      api.projects.show(checkProject(repo)),
    );
  }
}
