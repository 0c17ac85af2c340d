import { Injectable } from '@nestjs/common';
import { findSuccessionBlockers, type SuccessionBlocker } from '#core/gate/state-write';
import { WORKER } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { Database, type Transaction } from '../database/database.js';
import { planSubject } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import { RunToken } from '../run-tokens/run-token.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Run } from '../runs/run.entity.js';
import type { StateFile } from './state-file.js';
import { latestVersion, StateVersions, writerOfRun } from './state-versions.js';
import { StateLock } from './state.entities.js';

/** Another run holds the lock, which it describes; or this run has ended. */
export type LockConflict = Pick<StateLock, 'info'>;

/** What runs do to managed states. */
@Injectable()
export class ManagedStates {
  constructor(
    private readonly database: Database,
    private readonly versions: StateVersions,
    private readonly plans: Plans,
    private readonly runTokens: RunTokens,
    private readonly audit: AuditLog,
  ) {}

  async read({ stateKey }: RunToken): Promise<Buffer | null> {
    const latest = await this.database.transaction((tx) => latestVersion(tx, stateKey));
    return latest && this.versions.open(latest);
  }

  write(token: RunToken, state: StateFile): Promise<LockConflict | SuccessionBlocker | null> {
    const { stateKey, runId } = token;
    return this.versions.offer(stateKey, state, async (tx, append) => {
      const conflict = await this.findConflict(tx, token);
      if (conflict) return conflict;
      const latest = await latestVersion(tx, stateKey);
      const blockers = findSuccessionBlockers(latest, state);
      const [refusal = null] = blockers;
      // The engine repeats a write that a server was slow to answer, and may have moved on since.
      if (refusal?.kind === 'lower-serial' && latest?.runId === runId) return null;
      const written = refusal
        ? null
        : await append({ runId, writer: await writerOfRun(tx, runId) });
      const { planId } = await tx.findOneByOrFail(Run, { id: runId });
      const { serial, lineage } = state;
      await this.audit.record(tx, {
        ...WORKER,
        action: 'state.write',
        outcome: written ? 'ok' : 'refused',
        subject: planSubject(await this.plans.get(tx, planId), runId),
        details: { ...(written ? { version: written.version } : { blockers }), serial, lineage },
      });
      return refusal;
    });
  }

  lock(token: RunToken, info: string): Promise<LockConflict | null> {
    return this.database.transaction(async (tx) => {
      const conflict = await this.findConflict(tx, token);
      if (!conflict)
        await tx.save(StateLock, { stateKey: token.stateKey, runId: token.runId, info });
      return conflict;
    });
  }

  async unlock({ stateKey, runId }: RunToken): Promise<void> {
    await this.database.transaction((tx) => tx.delete(StateLock, { stateKey, runId }));
  }

  /** For a run whose processes are known to be gone. */
  async endAccess(tx: Transaction, runId: string): Promise<void> {
    await this.runTokens.revoke(tx, runId);
    await tx.delete(StateLock, { runId });
  }

  private async findConflict(tx: Transaction, token: RunToken): Promise<LockConflict | null> {
    // A paused server may go on with a request long after its run has ended.
    if (!(await tx.existsBy(RunToken, { runId: token.runId }))) return { info: '{}' };
    const lock = await tx.findOneBy(StateLock, { stateKey: token.stateKey });
    return lock && lock.runId !== token.runId ? lock : null;
  }
}
