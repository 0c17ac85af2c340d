import { z } from 'zod';
import { sameUser } from '#core/same-user';
import { whenRefused } from '../common/failures.js';
import { concernsOf, whenHidden } from '../common/inspecting.js';
import { checkName, splitRepo } from '../common/names.js';
import type { BranchFacts } from '../inspector.js';
import type { GithubClient } from './client.js';
import { branchProtection, rulesetRule } from './merge-rules.js';
import { REPO } from './routes.js';

const isOn = z
  .object({ enabled: z.boolean().optional() })
  .optional()
  .transform((setting) => setting?.enabled === true);

const fullProtection = z.object({
  enforce_admins: isOn,
  allow_force_pushes: isOn,
  lock_branch: isOn,
  restrictions: z
    .object({
      users: z.array(z.object({ login: z.string() })),
      teams: z.array(z.unknown()),
      apps: z.array(z.object({ id: z.number() })),
    })
    .optional(),
});

const typedRule = z.looseObject({ type: z.string() });

export interface Bot {
  user: string;
  appId: number | null;
  isAdmin: boolean;
}

/** Older Enterprise servers have no rulesets. */
function listRules(client: GithubClient, repo: string, branch: string) {
  const params = { ...splitRepo(repo), branch: checkName(branch) };
  return client
    .getPages(`GET ${REPO}/rules/branches/{branch}`, params, typedRule)
    .catch(whenRefused([404], []));
}

const QUEUE = `query ($owner: String!, $repo: String!, $branch: String!) {
  repository(owner: $owner, name: $repo) { mergeQueue(branch: $branch) { id } }
}`;
const queueReply = z.object({ repository: z.object({ mergeQueue: z.object({}).nullable() }) });

/** A ruleset shows its queue even to a bot that may not read the queue itself. */
export async function hasMergeQueue(client: GithubClient, repo: string, branch: string) {
  const rules = await listRules(client, repo, branch).catch(whenHidden);
  if (rules?.some(({ type }) => type === 'merge_queue')) return true;
  const reply = await client
    .graphql(QUEUE, { ...splitRepo(repo), branch }, queueReply)
    .catch(whenRefused([403, 422], null));
  return Boolean(reply?.repository.mergeQueue);
}

function isKeptOut(list: z.output<typeof fullProtection>['restrictions'], bot: Bot): boolean {
  if (!list) return false;
  if (bot.appId !== null) return !list.apps.some(({ id }) => id === bot.appId);
  const isNamed = list.users.some(({ login }) => sameUser(login, bot.user));
  return !isNamed && !bot.isAdmin && list.teams.length === 0;
}

export async function inspectBranch(
  client: GithubClient,
  { repo, branch, status }: { repo: string; branch: string; status: string },
  bot: Bot,
): Promise<BranchFacts> {
  const params = { ...splitRepo(repo), branch: checkName(branch) };
  const ofRulesets = (await listRules(client, repo, branch)).map((one) => rulesetRule.parse(one));
  const seen = await client.call(`GET ${REPO}/branches/{branch}`, params, branchProtection);
  const full = seen.isProtected
    ? await client
        .call(`GET ${REPO}/branches/{branch}/protection`, params, fullProtection)
        .catch(whenHidden)
    : null;
  const checks = [...ofRulesets, seen.rule].flatMap((rule) => rule.checks ?? []);
  const ours = checks.filter(({ context }) => context === status);
  const isInRuleset = ofRulesets.some((rule) => rule.checks?.some((one) => ours.includes(one)));
  const unjudged = new Set(ofRulesets.flatMap((rule) => rule.unjudged ?? []));
  return {
    isProtected: seen.isProtected || ofRulesets.length > 0,
    requiresStatus: ours.length > 0,
    requiredContexts: checks.map(({ context }) => context),
    howToRequire: `Add ${status} to the required status checks of a ruleset or branch protection rule for ${branch}.`,
    concerns: [
      ...concernsOf({
        locked: full?.lock_branch,
        'status-from-other-app': ours.some(({ appId }) => appId !== null && appId !== bot.appId),
        'bot-cannot-merge': isKeptOut(full?.restrictions, bot),
        'force-push': full?.allow_force_pushes,
        'admins-bypass': full?.enforce_admins === false && !isInRuleset,
      }),
      ...[...unjudged].map((rule) => ({ kind: 'unjudged' as const, rule })),
    ],
    unseen: [
      ...(seen.isProtected && !full ? ['locks, force pushes and who is exempt from the rule'] : []),
      ...(isInRuleset ? ['who may bypass the ruleset'] : []),
    ],
  };
}
