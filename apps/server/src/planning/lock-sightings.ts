import { In } from 'typeorm';
import { z } from 'zod';
import { parseJson } from '#core/json';
import { LOCK_ID, type LockHolder, type RecoveryInput } from '#core/recovery';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { Run } from '../runs/run.entity.js';
import { stateKeyOf } from '../state/state-access.js';
import { StateLock } from '../state/state.entities.js';

const RECENT_APPLIES = 20;

const field = z.string().min(1).max(200).nullable().catch(null);
const lockInfo = z.object({
  ID: z.string().regex(LOCK_ID),
  Who: field,
  Operation: field,
  Created: z.iso.datetime().nullable().catch(null),
});

/** The lock on a managed state, and the run that holds it. */
export async function findManagedLock(
  tx: Transaction,
  plan: Plan,
): Promise<{ holder: LockHolder; run: Run | null } | null> {
  const lock = await tx.findOneBy(StateLock, { stateKey: stateKeyOf(plan) });
  const info = lock && lockInfo.safeParse(parseJson(lock.info)).data;
  if (!lock || !info) return null;
  const { runId } = lock;
  const run = await tx.findOneBy(Run, { id: runId });
  const holder = { id: info.ID, who: info.Who, operation: info.Operation, since: info.Created };
  const isLeft = run?.status !== 'running';
  return { holder: isLeft ? { ...holder, leftBy: { runId, certain: true } } : holder, run };
}

/** What a project's latest applies tell of its state's lock. */
export async function recallLock(
  tx: Transaction,
  { projectKey }: Pick<Plan, 'projectKey'>,
): Promise<RecoveryInput> {
  const plans = await tx.find(Plan, {
    where: { projectKey, status: 'spent' },
    order: { createdAt: 'DESC' },
    take: RECENT_APPLIES,
  });
  const unknown = plans.filter(({ apply }) => apply?.outcome === 'unknown');
  const runs = await tx.findBy(Run, { phase: 'apply', planId: In(unknown.map(({ id }) => id)) });
  const cutOff = runs.flatMap(({ id, startedAt, endedAt }) =>
    startedAt === null || endedAt === null ? [] : { runId: id, startedAt, endedAt },
  );
  // One that was refused without a look at the lock says nothing about it.
  const latest = plans.find(
    ({ apply }) => apply && (apply.outcome !== 'not-started' || apply.stateLock !== undefined),
  )?.apply;
  return { lock: latest?.stateLock, cutOff };
}
