import { In, MoreThan } from 'typeorm';
import type { GateFacts } from '#core/gate/gate';
import type { Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { Run } from '../runs/run.entity.js';

type Subject = Pick<Plan, 'projectKey'> & Partial<Pick<Plan, 'id' | 'state'>>;

/** Running, or given up as lost while its worker has since been heard from. */
export function isLive(run: Run, now: number, leaseTimeoutMs: number): boolean {
  if (run.status !== 'lost') return run.status === 'running';
  const expiresAt = run.leaseExpiresAt ?? 0;
  return expiresAt > now && expiresAt - leaseTimeoutMs > (run.endedAt ?? 0);
}

/** The applies at work on a project, or on its state from any project or repository. */
export async function liveAppliesOn(
  tx: Transaction,
  subject: Subject,
  runtime: Runtime,
): Promise<NonNullable<GateFacts['liveApplies']>> {
  const now = runtime.now();
  const candidates = await tx.findBy(Run, [
    { phase: 'apply', status: 'running' },
    { phase: 'apply', status: 'lost', leaseExpiresAt: MoreThan(now) },
  ]);
  const runs = candidates.filter((run) => isLive(run, now, runtime.settings.leaseTimeoutMs));
  if (runs.length === 0) return [];
  const plans = await tx.findBy(Plan, { id: In(runs.map(({ planId }) => planId)) });
  return runs.flatMap(({ id: runId, planId }) => {
    const plan = plans.find(({ id }) => id === planId);
    if (!plan || plan.id === subject.id) return [];
    const sharesState = plan.state && plan.state.locationDigest === subject.state?.locationDigest;
    if (plan.projectKey !== subject.projectKey && !sharesState) return [];
    return { runId, isOperation: plan.operation !== null };
  });
}
