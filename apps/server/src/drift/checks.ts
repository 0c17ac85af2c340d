import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { countFindings } from '#core/drift';
import { SYSTEM, WORKER, type AuditSubject } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { DriftNews } from './drift-news.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import type { Verdict } from './verdict.js';

export const PENDING = In(['queued', 'running']);

export function driftSubject(
  about: Pick<DriftCheck, 'repoId' | 'project'> & Partial<Pick<DriftCheck, 'commitSha' | 'runId'>>,
): AuditSubject {
  const { repoId, project, commitSha, runId } = about;
  return {
    repo: repoId,
    dir: project?.dir,
    workspace: project?.workspace,
    project: project?.name ?? undefined,
    commit: commitSha ?? undefined,
    run: runId ?? undefined,
  };
}

/** A check's record, from being asked for to its verdict. It gets a run only once there is room. */
@Injectable()
export class Checks {
  constructor(
    private readonly runs: Runs,
    private readonly runTokens: RunTokens,
    private readonly news: DriftNews,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** A project has one pending check at most, which then does for this request too. */
  async request(tx: Transaction, projectKey: string, by: string | null): Promise<DriftCheck> {
    const { pendingId, repoId, project } = await tx.findOneByOrFail(DriftWatch, { projectKey });
    const id = pendingId ?? randomUUID();
    if (pendingId === null) {
      const fresh = { status: 'queued', stateVersion: 0, createdAt: this.runtime.now() } as const;
      await tx.insert(DriftCheck, { ...fresh, id, projectKey, repoId, project, requestedBy: by });
      await tx.update(DriftWatch, { projectKey }, { pendingId: id });
    }
    return tx.findOneByOrFail(DriftCheck, { id });
  }

  /** Stops its run, and lets it start afresh when there is room. */
  async putBack(tx: Transaction, check: DriftCheck): Promise<void> {
    await this.withdrawRun(tx, check);
    await tx.update(DriftCheck, check.id, { status: 'queued', runId: null, setup: null });
  }

  async withdrawRun(tx: Transaction, { runId }: DriftCheck): Promise<void> {
    const run = runId !== null && (await tx.findOneBy(Run, { id: runId, status: PENDING }));
    if (!run) return;
    await this.runs.end(tx, run, 'withdrawn');
    await this.runTokens.revoke(tx, run.id);
  }

  /** `quietly` is for a fault that is told once for the whole repository. */
  async end(tx: Transaction, check: DriftCheck, verdict: Verdict, { quietly = false } = {}) {
    const { id, projectKey } = check;
    const counts = 'findings' in verdict ? countFindings(verdict.findings) : null;
    await tx.update(DriftCheck, id, {
      status: verdict.status,
      counts,
      ...('findings' in verdict
        ? { report: { version: 1, findings: verdict.findings } }
        : { failure: verdict.failure.trim() }),
      endedAt: this.runtime.now(),
    });
    await tx.update(DriftWatch, { projectKey }, { latestId: id, pendingId: null });
    await this.audit.record(tx, {
      ...(check.runId === null ? SYSTEM : WORKER),
      action: 'drift.check',
      outcome: verdict.status,
      subject: driftSubject(check),
      details: { check: id, findings: counts ?? undefined },
    });
    if (!quietly && verdict.status !== 'inconclusive') await this.news.tell(tx, check, verdict);
  }
}
