import type { z } from 'zod';
import type { driftCheck, driftProject } from '#api/drift';
import type { DriftFinding } from '#core/drift';
import { iso, isoOrNull } from '../common/iso-time.js';
import { toUrlId } from '../common/url-ids.js';
import type { Transaction } from '../database/database.js';
import { DriftCheck, type DriftWatch } from './drift.entities.js';

export function viewCheck(check: DriftCheck): z.output<typeof driftCheck> {
  const { id, project, status, counts, failure, branch, commitSha, requestedBy } = check;
  return {
    id,
    projectId: toUrlId(check.projectKey),
    repo: check.repoId,
    project,
    status,
    counts,
    failure,
    branch,
    commitSha,
    requestedBy,
    runId: check.runId,
    createdAt: iso(check.createdAt),
    endedAt: isoOrNull(check.endedAt),
  };
}

export function viewWatch(watch: DriftWatch, checks: Checks): z.output<typeof driftProject> {
  const view = (id: string | null) => {
    const check = checks.get(id);
    return check ? viewCheck(check) : null;
  };
  return {
    id: toUrlId(watch.projectKey),
    repo: watch.repoId,
    project: watch.project,
    schedule: watch.schedule,
    nextCheckAt: iso(watch.dueAt),
    latest: view(watch.latestId),
    pending: view(watch.pendingId),
    issueUrl: watch.issue?.url ?? null,
  };
}

type Checks = Map<string | null, DriftCheck>;

/** The latest and the pending check of every watch in these repositories, by id. */
export async function currentChecks(tx: Transaction, repoIds: string[]): Promise<Checks> {
  if (repoIds.length === 0) return new Map();
  const checks = await tx
    .createQueryBuilder(DriftCheck, 'c')
    .innerJoin('drift_watches', 'w', 'c.id IN (w.latestId, w.pendingId)')
    .where('w.repoId IN (:...repoIds)', { repoIds })
    .getMany();
  return new Map(checks.map((check) => [check.id, check]));
}

/** Empty unless the check `differs`. */
export async function findingsOf(tx: Transaction, id: string): Promise<DriftFinding[]> {
  const check = await tx.findOne(DriftCheck, { select: { id: true, report: true }, where: { id } });
  return check?.report?.findings ?? [];
}

/** Lowest for what most needs a look. */
export function urgencyOf(latest: DriftCheck | undefined): number {
  const { status, counts } = latest ?? {};
  return [
    counts?.outside,
    status === 'failed',
    counts?.unapplied,
    status !== 'clean',
    true,
  ].findIndex(Boolean);
}
