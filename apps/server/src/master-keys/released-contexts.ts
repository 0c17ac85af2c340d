import { In } from 'typeorm';
import { sha256 } from '#core/digest';
import { Account } from '../auth/auth.entities.js';
import type { Transaction } from '../database/database.js';
import { bundleOf } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { StateVersion } from '../state/state.entities.js';

const OF_A_RUN = /^(log|shown-log|partial-log|live-log|rescued-state)-(.+)$/;

/**
 * The contexts of data keys from releases that did not store them. No kind is ever added here.
 * A key whose owner is gone gets none, and nothing can open it either.
 */
export async function releasedContexts(
  tx: Transaction,
  ids: string[],
): Promise<Map<string, string>> {
  const contexts = new Map<string, string>();
  if (ids.length === 0) return contexts;
  for (const id of ids.filter((one) => OF_A_RUN.test(one))) {
    contexts.set(id, id.replace(OF_A_RUN, '$1:$2'));
  }
  const planIds = ids.flatMap((id) => /^bundle-(.+)/.exec(id)?.[1] ?? []);
  for (const { id, context } of (await tx.findBy(Plan, { id: In(planIds) })).map(bundleOf)) {
    contexts.set(id, context);
  }
  for (const { stateKey, artifactId } of await tx.findBy(StateVersion, { artifactId: In(ids) })) {
    contexts.set(artifactId, `state:${stateKey}:${artifactId}`);
  }
  if (ids.some((id) => id.startsWith('grant-'))) {
    for (const { id } of await tx.find(Account, { select: { id: true } })) {
      contexts.set(`grant-${sha256(id)}`, `grant:${id}`);
    }
  }
  return contexts;
}
