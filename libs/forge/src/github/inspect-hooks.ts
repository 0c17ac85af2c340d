import { z } from 'zod';
import { whenRefused } from '../common/failures.js';
import { hookFactsOf, whenHidden } from '../common/inspecting.js';
import { splitRepo } from '../common/names.js';
import { positiveId, timestamp } from '../common/replies.js';
import type { Delivery, Hook, HookFacts } from '../inspector.js';
import type { GithubClient } from './client.js';
import { EVENTS, QUEUE_EVENT } from './permissions.js';

export interface HookQuestion {
  repo: string;
  repoId: number;
  isOfOrg: boolean;
  hasQueue: boolean;
  isOurs: (url: string) => boolean;
}

const configReply = z.object({
  url: z.string().default(''),
  insecure_ssl: z.union([z.string(), z.number()]).default('0'),
});
const hookReply = z.object({
  id: positiveId,
  active: z.boolean(),
  events: z.array(z.string()),
  config: configReply,
});
const deliveriesReply = z.array(
  z.object({
    delivered_at: timestamp,
    status_code: z.number(),
    repository_id: z.union([z.number(), z.bigint().transform(Number)]).nullish(),
  }),
);

function toHook(
  { active, events, config }: Omit<z.output<typeof hookReply>, 'id'>,
  asked: HookQuestion,
  deliveries: Delivery[] | null,
): Hook {
  const isMissing = (event: string) => !events.includes(event) && !events.includes('*');
  return {
    url: config.url,
    isActive: active,
    missingEvents: EVENTS.filter(isMissing),
    polledEvents: asked.hasQueue ? [QUEUE_EVENT].filter(isMissing) : [],
    branchFilter: null,
    verifiesTls: String(config.insecure_ssl) === '0',
    hasUsableFormat: true,
    deliveries,
  };
}

/** The hook of an App or an organisation also serves repositories that the server refuses. */
async function readDeliveries(client: GithubClient, hook: string, asked: HookQuestion, scope = {}) {
  const all = await client
    .call(`GET ${hook}/deliveries`, { ...scope, per_page: 100 }, deliveriesReply)
    .catch(whenHidden);
  return (
    all
      ?.filter(({ repository_id }) => repository_id === asked.repoId)
      .map(({ delivered_at, status_code }) => ({ at: delivered_at, status: status_code })) ?? null
  );
}

/** `events` are the installation's, which lag behind the App's until its owner accepts them. */
export async function readAppHook(
  asApp: GithubClient,
  asked: HookQuestion,
  events: string[],
): Promise<HookFacts> {
  const config = await asApp
    .call('GET /app/hook/config', {}, configReply)
    .catch(whenRefused([404], null));
  if (!config?.url) return { hooks: [], hidden: [] };
  const deliveries = await readDeliveries(asApp, '/app/hook', asked);
  // The API does not show whether an App's hook is switched off; its deliveries would stop.
  return { hooks: [toHook({ active: true, events, config }, asked, deliveries)], hidden: [] };
}

export async function readOwnHooks(client: GithubClient, asked: HookQuestion): Promise<HookFacts> {
  const list = async (place: string, scope: Record<string, string>) => {
    const replies = await client.getPages(`GET ${place}/hooks`, scope, hookReply).catch(whenHidden);
    if (!replies) return null;
    const hooks: Hook[] = [];
    for (const { id, ...reply } of replies) {
      const deliveries = asked.isOurs(reply.config.url)
        ? await readDeliveries(client, `${place}/hooks/{id}`, asked, { ...scope, id })
        : null;
      hooks.push(toHook(reply, asked, deliveries));
    }
    return hooks;
  };
  const names = splitRepo(asked.repo);
  return hookFactsOf({
    'the repository': await list('/repos/{owner}/{repo}', names),
    'its organisation': asked.isOfOrg ? await list('/orgs/{org}', { org: names.owner }) : [],
  });
}
